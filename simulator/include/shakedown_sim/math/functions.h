// The single and double precision maths functions of device code, under their C names and as C++ overloads.
//
// What is one instruction on a GPU is that instruction here. Any other function calls an undefined one, such as
// __nv_expf, which the simulator answers with the host's maths library.
#pragma once
#pragma clang system_header

#include "floating_intrinsics.h"
#include "wrappers.h"

// Has a `type` only for the arguments that the standard converts to double: any integer, or a mix of precisions.
template <bool>
struct __sim_double_if {};
template <>
struct __sim_double_if<true> {
  typedef double type;
};
#define SHAKEDOWN_IF(condition) typename = typename __sim_double_if<(condition)>::type
#define SHAKEDOWN_IS_NUMBER(T) (__is_arithmetic(T) || __is_enum(T))

// Given name(double) and namef(float), these add the overloads that <cmath> has.
#define SHAKEDOWN_OVERLOADS_1(name)                                                             \
  SHAKEDOWN_MATH_DEVICE auto name(float __a) -> decltype(name##f(__a)) { return name##f(__a); } \
  template <class _A, SHAKEDOWN_IF(__is_integral(_A))>                                          \
  SHAKEDOWN_MATH_DEVICE auto name(_A __a) -> decltype(name(0.0)) {                              \
    return name((double)__a);                                                                   \
  }
#define SHAKEDOWN_OVERLOADS_2(name)                                                               \
  SHAKEDOWN_MATH_DEVICE float name(float __a, float __b) { return name##f(__a, __b); }            \
  template <class _A, class _B, SHAKEDOWN_IF(SHAKEDOWN_IS_NUMBER(_A) && SHAKEDOWN_IS_NUMBER(_B))> \
  SHAKEDOWN_MATH_DEVICE double name(_A __a, _B __b) {                                             \
    return name((double)__a, (double)__b);                                                        \
  }
#define SHAKEDOWN_IN_STD(name) \
  namespace std {              \
  using ::name;                \
  using ::name##f;             \
  }

#define SHAKEDOWN_ANSWERED(Result, name, parameters, arguments)            \
  extern "C" __attribute__((device, const)) Result __nv_##name parameters; \
  SHAKEDOWN_MATH_DEVICE Result name parameters { return __nv_##name arguments; }
#define SHAKEDOWN_ANSWERED_1(name)                       \
  SHAKEDOWN_ANSWERED(float, name##f, (float __a), (__a)) \
  SHAKEDOWN_ANSWERED(double, name, (double __a), (__a))
#define SHAKEDOWN_ANSWERED_2(name)                                       \
  SHAKEDOWN_ANSWERED(float, name##f, (float __a, float __b), (__a, __b)) \
  SHAKEDOWN_ANSWERED(double, name, (double __a, double __b), (__a, __b))

#define SHAKEDOWN_STANDARD_1(name) SHAKEDOWN_ANSWERED_1(name) SHAKEDOWN_OVERLOADS_1(name) SHAKEDOWN_IN_STD(name)
#define SHAKEDOWN_STANDARD_2(name) SHAKEDOWN_ANSWERED_2(name) SHAKEDOWN_OVERLOADS_2(name) SHAKEDOWN_IN_STD(name)
#define SHAKEDOWN_CUDA_ONLY(name) SHAKEDOWN_ANSWERED_1(name) SHAKEDOWN_OVERLOADS_1(name)
#define SHAKEDOWN_DIRECT_1(FloatResult, DoubleResult, name, of_float, of_double) \
  SHAKEDOWN_MATH_DEVICE FloatResult name##f(float __a) { return of_float; }      \
  SHAKEDOWN_MATH_DEVICE DoubleResult name(double __a) { return of_double; }      \
  SHAKEDOWN_OVERLOADS_1(name) SHAKEDOWN_IN_STD(name)
#define SHAKEDOWN_BUILT_IN_1(name) \
  SHAKEDOWN_DIRECT_1(float, double, name, __builtin_##name##f(__a), __builtin_##name(__a))
#define SHAKEDOWN_BUILT_IN_2(name)                                                                    \
  SHAKEDOWN_MATH_DEVICE float name##f(float __a, float __b) { return __builtin_##name##f(__a, __b); } \
  SHAKEDOWN_MATH_DEVICE double name(double __a, double __b) { return __builtin_##name(__a, __b); }    \
  SHAKEDOWN_OVERLOADS_2(name) SHAKEDOWN_IN_STD(name)

SHAKEDOWN_STANDARD_1(acos)
SHAKEDOWN_STANDARD_1(acosh)
SHAKEDOWN_STANDARD_1(asin)
SHAKEDOWN_STANDARD_1(asinh)
SHAKEDOWN_STANDARD_1(atan)
SHAKEDOWN_STANDARD_1(atanh)
SHAKEDOWN_STANDARD_1(cbrt)
SHAKEDOWN_STANDARD_1(cos)
SHAKEDOWN_STANDARD_1(cosh)
SHAKEDOWN_STANDARD_1(erf)
SHAKEDOWN_STANDARD_1(erfc)
SHAKEDOWN_STANDARD_1(exp)
SHAKEDOWN_STANDARD_1(exp2)
SHAKEDOWN_STANDARD_1(expm1)
SHAKEDOWN_STANDARD_1(lgamma)
SHAKEDOWN_STANDARD_1(log)
SHAKEDOWN_STANDARD_1(log10)
SHAKEDOWN_STANDARD_1(log1p)
SHAKEDOWN_STANDARD_1(log2)
SHAKEDOWN_STANDARD_1(logb)
SHAKEDOWN_STANDARD_1(round)
SHAKEDOWN_STANDARD_1(sin)
SHAKEDOWN_STANDARD_1(sinh)
SHAKEDOWN_STANDARD_1(tan)
SHAKEDOWN_STANDARD_1(tanh)
SHAKEDOWN_STANDARD_1(tgamma)

SHAKEDOWN_STANDARD_2(atan2)
SHAKEDOWN_STANDARD_2(fdim)
SHAKEDOWN_STANDARD_2(fmod)
SHAKEDOWN_STANDARD_2(hypot)
SHAKEDOWN_STANDARD_2(nextafter)
SHAKEDOWN_STANDARD_2(pow)
SHAKEDOWN_STANDARD_2(remainder)

SHAKEDOWN_CUDA_ONLY(cospi)
SHAKEDOWN_CUDA_ONLY(cyl_bessel_i0)
SHAKEDOWN_CUDA_ONLY(cyl_bessel_i1)
SHAKEDOWN_CUDA_ONLY(erfcinv)
SHAKEDOWN_CUDA_ONLY(erfcx)
SHAKEDOWN_CUDA_ONLY(erfinv)
SHAKEDOWN_CUDA_ONLY(exp10)
SHAKEDOWN_CUDA_ONLY(j0)
SHAKEDOWN_CUDA_ONLY(j1)
SHAKEDOWN_CUDA_ONLY(normcdf)
SHAKEDOWN_CUDA_ONLY(normcdfinv)
SHAKEDOWN_CUDA_ONLY(rcbrt)
SHAKEDOWN_CUDA_ONLY(rsqrt)
SHAKEDOWN_CUDA_ONLY(sinpi)
SHAKEDOWN_CUDA_ONLY(y0)
SHAKEDOWN_CUDA_ONLY(y1)
SHAKEDOWN_ANSWERED_2(rhypot)

SHAKEDOWN_BUILT_IN_1(ceil)
SHAKEDOWN_BUILT_IN_1(fabs)
SHAKEDOWN_BUILT_IN_1(floor)
SHAKEDOWN_BUILT_IN_1(nearbyint)
SHAKEDOWN_BUILT_IN_1(rint)
SHAKEDOWN_BUILT_IN_1(trunc)
SHAKEDOWN_BUILT_IN_2(copysign)
SHAKEDOWN_BUILT_IN_2(fmax)
SHAKEDOWN_BUILT_IN_2(fmin)
SHAKEDOWN_DIRECT_1(float, double, sqrt, __fsqrt_rn(__a), __dsqrt_rn(__a))
SHAKEDOWN_DIRECT_1(long, long, lrint, __float2ll_rn(__a), __double2ll_rn(__a))
SHAKEDOWN_DIRECT_1(long long, long long, llrint, __float2ll_rn(__a), __double2ll_rn(__a))
SHAKEDOWN_DIRECT_1(long, long, lround, lrintf(roundf(__a)), lrint(round(__a)))
SHAKEDOWN_DIRECT_1(long long, long long, llround, llrintf(roundf(__a)), llrint(round(__a)))

// The conversion saturates, which gives ilogb's results for zero, infinity and NaN.
SHAKEDOWN_DIRECT_1(int, int, ilogb, __double2int_rz(logb((double)__a)), __double2int_rz(logb(__a)))

SHAKEDOWN_MATH_DEVICE float fmaf(float __a, float __b, float __c) { return __fmaf_rn(__a, __b, __c); }
SHAKEDOWN_MATH_DEVICE float fma(float __a, float __b, float __c) { return __fmaf_rn(__a, __b, __c); }
SHAKEDOWN_MATH_DEVICE double fma(double __a, double __b, double __c) { return __fma_rn(__a, __b, __c); }
SHAKEDOWN_MATH_DEVICE float fdividef(float __a, float __b) { return __a / __b; }
SHAKEDOWN_MATH_DEVICE float nanf(const char*) { return __builtin_nanf(""); }
SHAKEDOWN_MATH_DEVICE double nan(const char*) { return __builtin_nan(""); }

SHAKEDOWN_MATH_DEVICE int abs(int __a) { return __a < 0 ? -(unsigned)__a : __a; }
SHAKEDOWN_MATH_DEVICE long labs(long __a) { return __a < 0 ? -(unsigned long)__a : __a; }
SHAKEDOWN_MATH_DEVICE long long llabs(long long __a) { return labs(__a); }
SHAKEDOWN_MATH_DEVICE long abs(long __a) { return labs(__a); }
SHAKEDOWN_MATH_DEVICE long long abs(long long __a) { return labs(__a); }
SHAKEDOWN_MATH_DEVICE float abs(float __a) { return fabsf(__a); }
SHAKEDOWN_MATH_DEVICE double abs(double __a) { return fabs(__a); }

// Every number is exact as a double, so these serve both precisions.
extern "C" {
__attribute__((device, const)) double __nv_scalbn(double, double);
__attribute__((device, const)) double __nv_jn(double, double);
__attribute__((device, const)) double __nv_yn(double, double);
__attribute__((device, const)) double __nv_remquo_quotient(double, double);
}

// The functions with integer or pointer parameters, or with more than two, for one precision.
#define SHAKEDOWN_COMPOSED(Real, f)                                                           \
  SHAKEDOWN_MATH_DEVICE Real scalbn##f(Real __a, int __n) { return __nv_scalbn(__a, __n); }   \
  SHAKEDOWN_MATH_DEVICE Real scalbln##f(Real __a, long __n) { return __nv_scalbn(__a, __n); } \
  SHAKEDOWN_MATH_DEVICE Real ldexp##f(Real __a, int __n) { return __nv_scalbn(__a, __n); }    \
  SHAKEDOWN_MATH_DEVICE Real jn##f(int __n, Real __a) { return __nv_jn(__n, __a); }           \
  SHAKEDOWN_MATH_DEVICE Real yn##f(int __n, Real __a) { return __nv_yn(__n, __a); }           \
  SHAKEDOWN_MATH_DEVICE Real frexp##f(Real __a, int* __exponent) {                            \
    const int __n = __a == 0 || !__builtin_isfinite(__a) ? 0 : ilogb(__a) + 1;                \
    *__exponent = __n;                                                                        \
    return __nv_scalbn(__a, -__n);                                                            \
  }                                                                                           \
  SHAKEDOWN_MATH_DEVICE Real modf##f(Real __a, Real* __whole) {                               \
    *__whole = trunc(__a);                                                                    \
    return copysign(__builtin_isinf(__a) ? (Real)0 : __a - trunc(__a), __a);                  \
  }                                                                                           \
  SHAKEDOWN_MATH_DEVICE Real remquo##f(Real __a, Real __b, int* __quotient) {                 \
    *__quotient = (int)__nv_remquo_quotient(__a, __b);                                        \
    return remainder(__a, __b);                                                               \
  }                                                                                           \
  SHAKEDOWN_MATH_DEVICE void sincos##f(Real __a, Real* __sine, Real* __cosine) {              \
    *__sine = sin(__a);                                                                       \
    *__cosine = cos(__a);                                                                     \
  }                                                                                           \
  SHAKEDOWN_MATH_DEVICE void sincospi##f(Real __a, Real* __sine, Real* __cosine) {            \
    *__sine = sinpi(__a);                                                                     \
    *__cosine = cospi(__a);                                                                   \
  }
SHAKEDOWN_COMPOSED(double, )
SHAKEDOWN_COMPOSED(float, f)
SHAKEDOWN_COMPOSED(float, )

#define SHAKEDOWN_NORMS(Real, f)                                                                                       \
  SHAKEDOWN_MATH_DEVICE Real norm3d##f(Real __a, Real __b, Real __c) { return hypot(hypot((double)__a, __b), __c); }   \
  SHAKEDOWN_MATH_DEVICE Real rnorm3d##f(Real __a, Real __b, Real __c) { return rhypot(hypot((double)__a, __b), __c); } \
  SHAKEDOWN_MATH_DEVICE Real norm4d##f(Real __a, Real __b, Real __c, Real __d) {                                       \
    return hypot(hypot((double)__a, __b), hypot((double)__c, __d));                                                    \
  }                                                                                                                    \
  SHAKEDOWN_MATH_DEVICE Real rnorm4d##f(Real __a, Real __b, Real __c, Real __d) {                                      \
    return rhypot(hypot((double)__a, __b), hypot((double)__c, __d));                                                   \
  }                                                                                                                    \
  SHAKEDOWN_MATH_DEVICE Real norm##f(int __count, const Real* __values) {                                              \
    double __length = 0;                                                                                               \
    for (int __i = 0; __i < __count; ++__i) __length = hypot(__length, __values[__i]);                                 \
    return __length;                                                                                                   \
  }                                                                                                                    \
  SHAKEDOWN_MATH_DEVICE Real rnorm##f(int __count, const Real* __values) { return 1 / norm##f(__count, __values); }
SHAKEDOWN_NORMS(double, )
SHAKEDOWN_NORMS(float, f)

SHAKEDOWN_MATH_DEVICE float pow(float __a, int __n) { return pow((double)__a, (double)__n); }

template <class _A, SHAKEDOWN_IF(__is_integral(_A))>
SHAKEDOWN_MATH_DEVICE double ldexp(_A __a, int __n) {
  return ldexp((double)__a, __n);
}
template <class _A, SHAKEDOWN_IF(__is_integral(_A))>
SHAKEDOWN_MATH_DEVICE double scalbn(_A __a, int __n) {
  return scalbn((double)__a, __n);
}

// <cmath>'s own classifications are constexpr, and so serve device code, but glibc also declares these two for the
// host.
#define SHAKEDOWN_CLASSIFICATION(name)                                          \
  SHAKEDOWN_MATH_DEVICE bool name(float __a) { return __builtin_##name(__a); }  \
  SHAKEDOWN_MATH_DEVICE bool name(double __a) { return __builtin_##name(__a); } \
  namespace std {                                                               \
  using ::name;                                                                 \
  }
SHAKEDOWN_CLASSIFICATION(isinf)
SHAKEDOWN_CLASSIFICATION(isnan)

SHAKEDOWN_IN_STD(fma)
SHAKEDOWN_IN_STD(frexp)
SHAKEDOWN_IN_STD(ldexp)
SHAKEDOWN_IN_STD(modf)
SHAKEDOWN_IN_STD(nan)
SHAKEDOWN_IN_STD(remquo)
SHAKEDOWN_IN_STD(scalbln)
SHAKEDOWN_IN_STD(scalbn)
namespace std {
using ::abs;
using ::labs;
using ::llabs;
}  // namespace std

#undef SHAKEDOWN_IF
#undef SHAKEDOWN_IS_NUMBER
#undef SHAKEDOWN_OVERLOADS_1
#undef SHAKEDOWN_OVERLOADS_2
#undef SHAKEDOWN_IN_STD
#undef SHAKEDOWN_ANSWERED
#undef SHAKEDOWN_ANSWERED_1
#undef SHAKEDOWN_ANSWERED_2
#undef SHAKEDOWN_STANDARD_1
#undef SHAKEDOWN_STANDARD_2
#undef SHAKEDOWN_CUDA_ONLY
#undef SHAKEDOWN_DIRECT_1
#undef SHAKEDOWN_BUILT_IN_1
#undef SHAKEDOWN_BUILT_IN_2
#undef SHAKEDOWN_COMPOSED
#undef SHAKEDOWN_NORMS
#undef SHAKEDOWN_CLASSIFICATION
