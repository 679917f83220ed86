// The integer intrinsics.
#pragma once
#pragma clang system_header

#include "../../vector_types.h"
#include "wrappers.h"

SHAKEDOWN_INSTRUCTION_1(int, __popc, unsigned, "popc.b32")
SHAKEDOWN_INSTRUCTION_1(int, __popcll, __sim_u64, "popc.b64")
SHAKEDOWN_INSTRUCTION_1(int, __clz, int, "clz.b32")
SHAKEDOWN_INSTRUCTION_1(int, __clzll, __sim_s64, "clz.b64")
SHAKEDOWN_INSTRUCTION_1(unsigned, __brev, unsigned, "brev.b32")
SHAKEDOWN_INSTRUCTION_1(__sim_u64, __brevll, __sim_u64, "brev.b64")
SHAKEDOWN_MATH_DEVICE int __ffs(int __a) { return 32 - __clz(__a & -(unsigned)__a); }
SHAKEDOWN_MATH_DEVICE int __ffsll(long long __a) { return 64 - __clzll(__a & -(__sim_u64)__a); }
SHAKEDOWN_INSTRUCTION_3(unsigned, __fns, "fns.b32")

SHAKEDOWN_INSTRUCTION_3(unsigned, __sim_permute, "prmt.b32")
// The instruction takes each selector's fourth bit as a request for the byte's sign. The intrinsic ignores that bit.
SHAKEDOWN_MATH_DEVICE unsigned __byte_perm(unsigned __a, unsigned __b, unsigned __selectors) {
  return __sim_permute(__a, __b, __selectors & 0x7777);
}
SHAKEDOWN_INSTRUCTION_3(unsigned, __funnelshift_l, "shf.l.wrap.b32")
SHAKEDOWN_INSTRUCTION_3(unsigned, __funnelshift_lc, "shf.l.clamp.b32")
SHAKEDOWN_INSTRUCTION_3(unsigned, __funnelshift_r, "shf.r.wrap.b32")
SHAKEDOWN_INSTRUCTION_3(unsigned, __funnelshift_rc, "shf.r.clamp.b32")

SHAKEDOWN_INSTRUCTION_2(int, __mul24, "mul24.lo.s32")
SHAKEDOWN_INSTRUCTION_2(unsigned, __umul24, "mul24.lo.u32")
SHAKEDOWN_INSTRUCTION_2(int, __mulhi, "mul.hi.s32")
SHAKEDOWN_INSTRUCTION_2(unsigned, __umulhi, "mul.hi.u32")
SHAKEDOWN_INSTRUCTION_2(__sim_s64, __mul64hi, "mul.hi.s64")
SHAKEDOWN_INSTRUCTION_2(__sim_u64, __umul64hi, "mul.hi.u64")

SHAKEDOWN_INSTRUCTION_3(int, __sim_sad, "sad.s32")
SHAKEDOWN_MATH_DEVICE unsigned __sad(int __a, int __b, unsigned __c) { return __sim_sad(__a, __b, __c); }
SHAKEDOWN_INSTRUCTION_3(unsigned, __usad, "sad.u32")

// Averages that can't overflow. Those with an r round up.
SHAKEDOWN_MATH_DEVICE int __hadd(int __a, int __b) { return (__a & __b) + ((__a ^ __b) >> 1); }
SHAKEDOWN_MATH_DEVICE int __rhadd(int __a, int __b) { return (__a | __b) - ((__a ^ __b) >> 1); }
SHAKEDOWN_MATH_DEVICE unsigned __uhadd(unsigned __a, unsigned __b) { return (__a & __b) + ((__a ^ __b) >> 1); }
SHAKEDOWN_MATH_DEVICE unsigned __urhadd(unsigned __a, unsigned __b) { return (__a | __b) - ((__a ^ __b) >> 1); }

SHAKEDOWN_INSTRUCTION_3(int, __dp4a, "dp4a.s32.s32")
SHAKEDOWN_INSTRUCTION_3(unsigned, __dp4a, "dp4a.u32.u32")
SHAKEDOWN_INSTRUCTION_3(int, __dp2a_lo, "dp2a.lo.s32.s32")
SHAKEDOWN_INSTRUCTION_3(unsigned, __dp2a_lo, "dp2a.lo.u32.u32")
SHAKEDOWN_INSTRUCTION_3(int, __dp2a_hi, "dp2a.hi.s32.s32")
SHAKEDOWN_INSTRUCTION_3(unsigned, __dp2a_hi, "dp2a.hi.u32.u32")

#define SHAKEDOWN_OF_VECTORS(name, Sum, A, B)                                     \
  SHAKEDOWN_MATH_DEVICE Sum name(A __a, B __b, Sum __c) {                         \
    return name(__builtin_bit_cast(Sum, __a), __builtin_bit_cast(Sum, __b), __c); \
  }
SHAKEDOWN_OF_VECTORS(__dp4a, int, char4, char4)
SHAKEDOWN_OF_VECTORS(__dp4a, unsigned, uchar4, uchar4)
SHAKEDOWN_OF_VECTORS(__dp2a_lo, int, short2, char4)
SHAKEDOWN_OF_VECTORS(__dp2a_lo, unsigned, ushort2, uchar4)
SHAKEDOWN_OF_VECTORS(__dp2a_hi, int, short2, char4)
SHAKEDOWN_OF_VECTORS(__dp2a_hi, unsigned, ushort2, uchar4)
#undef SHAKEDOWN_OF_VECTORS
