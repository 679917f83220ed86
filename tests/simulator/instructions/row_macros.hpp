// The short forms in which the .def files write their rows. Each comes down to
//   ROW(name, result type, four source types, a statement that sets r from a, b, c and d, the expected result)
// The types are those of `namespace operand`. In the expected result, a, b, c and d are the sources' values, and `in`
// holds their bits.
#pragma once

#define CONSTRAINT_none "r"
#define CONSTRAINT_flag "r"
#define CONSTRAINT_count "r"
#define CONSTRAINT_position "r"
#define CONSTRAINT_u16 "h"
#define CONSTRAINT_s16 "h"
#define CONSTRAINT_f16 "h"
#define CONSTRAINT_bf16 "h"
#define CONSTRAINT_u32 "r"
#define CONSTRAINT_s32 "r"
#define CONSTRAINT_u16x2 "r"
#define CONSTRAINT_f16x2 "r"
#define CONSTRAINT_bf16x2 "r"
#define CONSTRAINT_u64 "l"
#define CONSTRAINT_s64 "l"
#define CONSTRAINT_f32 "f"
#define CONSTRAINT_f64 "d"

// PTX text, in which %0 is the result and %1 to %4 are the sources.
#define PTX(text, R, A, B, C, D, ...)                                                                      \
  ROW(text, R, A, B, C, D,                                                                                 \
      asm volatile(text : "=" CONSTRAINT_##R(r) : CONSTRAINT_##A(a), CONSTRAINT_##B(b), CONSTRAINT_##C(c), \
                   CONSTRAINT_##D(d)),                                                                     \
      __VA_ARGS__)

// One instruction.
#define OP1(opcode, R, A, ...) PTX(opcode " %0, %1;", R, A, none, none, none, __VA_ARGS__)
#define OP2(opcode, R, A, B, ...) PTX(opcode " %0, %1, %2;", R, A, B, none, none, __VA_ARGS__)
#define OP3(opcode, R, A, B, C, ...) PTX(opcode " %0, %1, %2, %3;", R, A, B, C, none, __VA_ARGS__)

// An instruction in a 16-bit format, and the same one on pairs.
#define NARROW1(opcode, T, ...) OP1(opcode "." #T, T, T, __VA_ARGS__) OP1(opcode "." #T "x2", T##x2, T##x2, __VA_ARGS__)
#define NARROW2(opcode, T, ...) \
  OP2(opcode "." #T, T, T, T, __VA_ARGS__) OP2(opcode "." #T "x2", T##x2, T##x2, T##x2, __VA_ARGS__)
#define NARROW3(opcode, T, ...) \
  OP3(opcode "." #T, T, T, T, T, __VA_ARGS__) OP3(opcode "." #T "x2", T##x2, T##x2, T##x2, T##x2, __VA_ARGS__)

// Text that sets the predicate p, which becomes the result. In it, q says whether the third source is not zero.
#define PREDICATE(text, A, B, C, ...) \
  PTX("{ .reg .pred p, q; setp.ne.u32 q, %3, 0; " text " selp.u32 %0, 1, 0, p; }", u32, A, B, C, none, __VA_ARGS__)

// An expression in CUDA C++.
#define CALL3(call, R, A, B, C, ...) ROW(#call " of " #A, R, A, B, C, none, r = (call), __VA_ARGS__)
#define CALL2(call, R, A, B, ...) CALL3(call, R, A, B, none, __VA_ARGS__)
#define CALL1(call, R, A, ...) CALL3(call, R, A, none, none, __VA_ARGS__)

// One that host code may use too, and that is tried on both sides.
#define BOTH2(call, R, A, B, ...) CALL2(call, R, A, B, __VA_ARGS__) ALSO_ON_HOST(call, R, A, B)
#define BOTH1(call, R, A, ...) BOTH2(call, R, A, none, __VA_ARGS__)
