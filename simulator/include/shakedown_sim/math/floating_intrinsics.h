// The single and double precision intrinsics: arithmetic with a stated rounding, fast approximations, and casts.
#pragma once
#pragma clang system_header

#include "wrappers.h"

#define SHAKEDOWN_ROUNDED(mode, ptx)                                                      \
  SHAKEDOWN_INSTRUCTION_2(float, __fadd_##mode, "add." ptx ".f32")                        \
  SHAKEDOWN_INSTRUCTION_2(float, __fsub_##mode, "sub." ptx ".f32")                        \
  SHAKEDOWN_INSTRUCTION_2(float, __fmul_##mode, "mul." ptx ".f32")                        \
  SHAKEDOWN_INSTRUCTION_2(float, __fdiv_##mode, "div." ptx ".f32")                        \
  SHAKEDOWN_INSTRUCTION_3(float, __fmaf_##mode, "fma." ptx ".f32")                        \
  SHAKEDOWN_INSTRUCTION_3(float, __fmaf_ieee_##mode, "fma." ptx ".f32")                   \
  SHAKEDOWN_INSTRUCTION_1(float, __frcp_##mode, float, "rcp." ptx ".f32")                 \
  SHAKEDOWN_INSTRUCTION_1(float, __fsqrt_##mode, float, "sqrt." ptx ".f32")               \
  SHAKEDOWN_INSTRUCTION_2(double, __dadd_##mode, "add." ptx ".f64")                       \
  SHAKEDOWN_INSTRUCTION_2(double, __dsub_##mode, "sub." ptx ".f64")                       \
  SHAKEDOWN_INSTRUCTION_2(double, __dmul_##mode, "mul." ptx ".f64")                       \
  SHAKEDOWN_INSTRUCTION_2(double, __ddiv_##mode, "div." ptx ".f64")                       \
  SHAKEDOWN_INSTRUCTION_3(double, __fma_##mode, "fma." ptx ".f64")                        \
  SHAKEDOWN_INSTRUCTION_1(double, __drcp_##mode, double, "rcp." ptx ".f64")               \
  SHAKEDOWN_INSTRUCTION_1(double, __dsqrt_##mode, double, "sqrt." ptx ".f64")             \
  SHAKEDOWN_INSTRUCTION_1(int, __float2int_##mode, float, "cvt." ptx "i.s32.f32")         \
  SHAKEDOWN_INSTRUCTION_1(float, __int2float_##mode, int, "cvt." ptx ".f32.s32")          \
  SHAKEDOWN_INSTRUCTION_1(unsigned, __float2uint_##mode, float, "cvt." ptx "i.u32.f32")   \
  SHAKEDOWN_INSTRUCTION_1(float, __uint2float_##mode, unsigned, "cvt." ptx ".f32.u32")    \
  SHAKEDOWN_INSTRUCTION_1(__sim_s64, __float2ll_##mode, float, "cvt." ptx "i.s64.f32")    \
  SHAKEDOWN_INSTRUCTION_1(float, __ll2float_##mode, __sim_s64, "cvt." ptx ".f32.s64")     \
  SHAKEDOWN_INSTRUCTION_1(__sim_u64, __float2ull_##mode, float, "cvt." ptx "i.u64.f32")   \
  SHAKEDOWN_INSTRUCTION_1(float, __ull2float_##mode, __sim_u64, "cvt." ptx ".f32.u64")    \
  SHAKEDOWN_INSTRUCTION_1(int, __double2int_##mode, double, "cvt." ptx "i.s32.f64")       \
  SHAKEDOWN_INSTRUCTION_1(unsigned, __double2uint_##mode, double, "cvt." ptx "i.u32.f64") \
  SHAKEDOWN_INSTRUCTION_1(__sim_s64, __double2ll_##mode, double, "cvt." ptx "i.s64.f64")  \
  SHAKEDOWN_INSTRUCTION_1(double, __ll2double_##mode, __sim_s64, "cvt." ptx ".f64.s64")   \
  SHAKEDOWN_INSTRUCTION_1(__sim_u64, __double2ull_##mode, double, "cvt." ptx "i.u64.f64") \
  SHAKEDOWN_INSTRUCTION_1(double, __ull2double_##mode, __sim_u64, "cvt." ptx ".f64.u64")  \
  SHAKEDOWN_INSTRUCTION_1(float, __double2float_##mode, double, "cvt." ptx ".f32.f64")
SHAKEDOWN_ROUNDED(rn, "rn")
SHAKEDOWN_ROUNDED(rz, "rz")
SHAKEDOWN_ROUNDED(ru, "rp")
SHAKEDOWN_ROUNDED(rd, "rm")
#undef SHAKEDOWN_ROUNDED

SHAKEDOWN_MATH_DEVICE double __int2double_rn(int __a) { return __a; }
SHAKEDOWN_MATH_DEVICE double __uint2double_rn(unsigned __a) { return __a; }
SHAKEDOWN_MATH_DEVICE float __frsqrt_rn(float __a) { return (float)(1 / __dsqrt_rn(__a)); }

SHAKEDOWN_INSTRUCTION_1(float, __saturatef, float, "cvt.sat.f32.f32")
SHAKEDOWN_INSTRUCTION_2(float, __fdividef, "div.approx.f32")
SHAKEDOWN_INSTRUCTION_1(float, __sim_exp2f, float, "ex2.approx.f32")

// glibc declares host functions with these names, which the device functions overload.
SHAKEDOWN_INSTRUCTION_1(float, __sinf, float, "sin.approx.f32")
SHAKEDOWN_INSTRUCTION_1(float, __cosf, float, "cos.approx.f32")
SHAKEDOWN_INSTRUCTION_1(float, __log2f, float, "lg2.approx.f32")
SHAKEDOWN_INSTRUCTION_1(float, __tanhf, float, "tanh.approx.f32")
SHAKEDOWN_MATH_DEVICE float __tanf(float __a) { return __fdividef(__sinf(__a), __cosf(__a)); }
SHAKEDOWN_MATH_DEVICE float __expf(float __a) { return __sim_exp2f(__a * 1.4426950408889634f); }
SHAKEDOWN_MATH_DEVICE float __exp10f(float __a) { return __sim_exp2f(__a * 3.3219280948873623f); }
SHAKEDOWN_MATH_DEVICE float __logf(float __a) { return __fmul_rn(__log2f(__a), 0.6931471805599453f); }
SHAKEDOWN_MATH_DEVICE float __log10f(float __a) { return __fmul_rn(__log2f(__a), 0.3010299956639812f); }
SHAKEDOWN_MATH_DEVICE float __powf(float __a, float __b) { return __sim_exp2f(__b * __log2f(__a)); }
SHAKEDOWN_MATH_DEVICE void __sincosf(float __a, float* __sine, float* __cosine) {
  *__sine = __sinf(__a);
  *__cosine = __cosf(__a);
}

SHAKEDOWN_MATH_DEVICE int __float_as_int(float __a) { return __builtin_bit_cast(int, __a); }
SHAKEDOWN_MATH_DEVICE unsigned __float_as_uint(float __a) { return __builtin_bit_cast(unsigned, __a); }
SHAKEDOWN_MATH_DEVICE float __int_as_float(int __a) { return __builtin_bit_cast(float, __a); }
SHAKEDOWN_MATH_DEVICE float __uint_as_float(unsigned __a) { return __builtin_bit_cast(float, __a); }
SHAKEDOWN_MATH_DEVICE long long __double_as_longlong(double __a) { return __builtin_bit_cast(long long, __a); }
SHAKEDOWN_MATH_DEVICE double __longlong_as_double(long long __a) { return __builtin_bit_cast(double, __a); }
SHAKEDOWN_MATH_DEVICE int __double2hiint(double __a) { return (int)(__double_as_longlong(__a) >> 32); }
SHAKEDOWN_MATH_DEVICE int __double2loint(double __a) { return (int)__double_as_longlong(__a); }
SHAKEDOWN_MATH_DEVICE double __hiloint2double(int __high, int __low) {
  return __longlong_as_double((long long)((__sim_u64)(unsigned)__high << 32 | (unsigned)__low));
}
