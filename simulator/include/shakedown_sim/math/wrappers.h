// How the maths headers declare their functions. A function that is inlined, and has no lines of its own, takes its
// caller's line, so that a finding names the user's code.
#pragma once
#pragma clang system_header

#define SHAKEDOWN_MATH_INLINE inline __attribute__((always_inline, nodebug))
#ifdef __CUDA__
#define SHAKEDOWN_MATH_DEVICE static SHAKEDOWN_MATH_INLINE __attribute__((device))
#define SHAKEDOWN_MATH_BOTH SHAKEDOWN_MATH_INLINE __attribute__((host, device))
#else
#define SHAKEDOWN_MATH_BOTH SHAKEDOWN_MATH_INLINE
#endif

// The constraint that puts each type in a PTX register.
#define SHAKEDOWN_REGISTER_float "f"
#define SHAKEDOWN_REGISTER_double "d"
#define SHAKEDOWN_REGISTER_int "r"
#define SHAKEDOWN_REGISTER_unsigned "r"
#define SHAKEDOWN_REGISTER___sim_s64 "l"
#define SHAKEDOWN_REGISTER___sim_u64 "l"
typedef long long __sim_s64;
typedef unsigned long long __sim_u64;

// A function that is one instruction, with one, two or three sources of the same type. Unlike an operator, the
// instruction is never fused with its neighbours.
#define SHAKEDOWN_INSTRUCTION_1(Result, name, Source, opcode)                                         \
  SHAKEDOWN_MATH_DEVICE Result name(Source __a) {                                                     \
    Result __d;                                                                                       \
    asm(opcode " %0, %1;" : "=" SHAKEDOWN_REGISTER_##Result(__d) : SHAKEDOWN_REGISTER_##Source(__a)); \
    return __d;                                                                                       \
  }
#define SHAKEDOWN_INSTRUCTION_2(Type, name, opcode)                        \
  SHAKEDOWN_MATH_DEVICE Type name(Type __a, Type __b) {                    \
    Type __d;                                                              \
    asm(opcode " %0, %1, %2;"                                              \
        : "=" SHAKEDOWN_REGISTER_##Type(__d)                               \
        : SHAKEDOWN_REGISTER_##Type(__a), SHAKEDOWN_REGISTER_##Type(__b)); \
    return __d;                                                            \
  }
#define SHAKEDOWN_INSTRUCTION_3(Type, name, opcode)                                                        \
  SHAKEDOWN_MATH_DEVICE Type name(Type __a, Type __b, Type __c) {                                          \
    Type __d;                                                                                              \
    asm(opcode " %0, %1, %2, %3;"                                                                          \
        : "=" SHAKEDOWN_REGISTER_##Type(__d)                                                               \
        : SHAKEDOWN_REGISTER_##Type(__a), SHAKEDOWN_REGISTER_##Type(__b), SHAKEDOWN_REGISTER_##Type(__c)); \
    return __d;                                                                                            \
  }
