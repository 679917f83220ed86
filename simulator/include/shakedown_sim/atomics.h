// atomicAdd and its like, each for the block, the GPU and the system. Those for half types are in their own headers.
#pragma once

#include "qualifiers.h"

#define SHAKEDOWN_EACH_SCOPE(DEFINE, name, ...) \
  DEFINE(name##_block, ".cta", __VA_ARGS__)     \
  DEFINE(name, "", __VA_ARGS__)                 \
  DEFINE(name##_system, ".sys", __VA_ARGS__)

#define SHAKEDOWN_UPDATE(name, scope, T, operation, constraint, operand) \
  SHAKEDOWN_DEVICE T name(T* address, T value) {                         \
    T old;                                                               \
    asm volatile("atom" scope "." operation " %0, [%1], %2;"             \
                 : "=" constraint(old)                                   \
                 : "l"(address), constraint(operand)                     \
                 : "memory");                                            \
    return old;                                                          \
  }

#define SHAKEDOWN_COMPARE_AND_SWAP(name, scope, T, type, constraint)     \
  SHAKEDOWN_DEVICE T name(T* address, T expected, T value) {             \
    T old;                                                               \
    asm volatile("atom" scope ".cas." type " %0, [%1], %2, %3;"          \
                 : "=" constraint(old)                                   \
                 : "l"(address), constraint(expected), constraint(value) \
                 : "memory");                                            \
    return old;                                                          \
  }

#define SHAKEDOWN_ATOMIC(name, T, operation, constraint) \
  SHAKEDOWN_EACH_SCOPE(SHAKEDOWN_UPDATE, name, T, operation, constraint, value)

SHAKEDOWN_ATOMIC(atomicAdd, int, "add.s32", "r")
SHAKEDOWN_ATOMIC(atomicAdd, unsigned, "add.u32", "r")
SHAKEDOWN_ATOMIC(atomicAdd, unsigned long long, "add.u64", "l")
SHAKEDOWN_ATOMIC(atomicAdd, float, "add.f32", "f")
SHAKEDOWN_ATOMIC(atomicAdd, double, "add.f64", "d")

SHAKEDOWN_EACH_SCOPE(SHAKEDOWN_UPDATE, atomicSub, int, "add.s32", "r", 0U - value)
SHAKEDOWN_EACH_SCOPE(SHAKEDOWN_UPDATE, atomicSub, unsigned, "add.u32", "r", 0U - value)

SHAKEDOWN_ATOMIC(atomicExch, int, "exch.b32", "r")
SHAKEDOWN_ATOMIC(atomicExch, unsigned, "exch.b32", "r")
SHAKEDOWN_ATOMIC(atomicExch, unsigned long long, "exch.b64", "l")
SHAKEDOWN_ATOMIC(atomicExch, float, "exch.b32", "f")

SHAKEDOWN_ATOMIC(atomicMin, int, "min.s32", "r")
SHAKEDOWN_ATOMIC(atomicMin, unsigned, "min.u32", "r")
SHAKEDOWN_ATOMIC(atomicMin, long long, "min.s64", "l")
SHAKEDOWN_ATOMIC(atomicMin, unsigned long long, "min.u64", "l")

SHAKEDOWN_ATOMIC(atomicMax, int, "max.s32", "r")
SHAKEDOWN_ATOMIC(atomicMax, unsigned, "max.u32", "r")
SHAKEDOWN_ATOMIC(atomicMax, long long, "max.s64", "l")
SHAKEDOWN_ATOMIC(atomicMax, unsigned long long, "max.u64", "l")

SHAKEDOWN_ATOMIC(atomicInc, unsigned, "inc.u32", "r")
SHAKEDOWN_ATOMIC(atomicDec, unsigned, "dec.u32", "r")

#define SHAKEDOWN_BITWISE(T, type, constraint)            \
  SHAKEDOWN_ATOMIC(atomicAnd, T, "and." type, constraint) \
  SHAKEDOWN_ATOMIC(atomicOr, T, "or." type, constraint)   \
  SHAKEDOWN_ATOMIC(atomicXor, T, "xor." type, constraint)

SHAKEDOWN_BITWISE(int, "b32", "r")
SHAKEDOWN_BITWISE(unsigned, "b32", "r")
SHAKEDOWN_BITWISE(long long, "b64", "l")
SHAKEDOWN_BITWISE(unsigned long long, "b64", "l")

SHAKEDOWN_EACH_SCOPE(SHAKEDOWN_COMPARE_AND_SWAP, atomicCAS, unsigned short, "b16", "h")
SHAKEDOWN_EACH_SCOPE(SHAKEDOWN_COMPARE_AND_SWAP, atomicCAS, int, "b32", "r")
SHAKEDOWN_EACH_SCOPE(SHAKEDOWN_COMPARE_AND_SWAP, atomicCAS, unsigned, "b32", "r")
SHAKEDOWN_EACH_SCOPE(SHAKEDOWN_COMPARE_AND_SWAP, atomicCAS, unsigned long long, "b64", "l")

#undef SHAKEDOWN_EACH_SCOPE
#undef SHAKEDOWN_UPDATE
#undef SHAKEDOWN_COMPARE_AND_SWAP
#undef SHAKEDOWN_ATOMIC
#undef SHAKEDOWN_BITWISE
