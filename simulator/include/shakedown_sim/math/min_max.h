// min and max, for host and device. Mixed arguments are converted as the usual arithmetic conversions would.
#pragma once
#pragma clang system_header

#include "wrappers.h"

#define SHAKEDOWN_INTEGER_LIMITS(smaller, larger, Result, A, B)                                             \
  static SHAKEDOWN_MATH_BOTH Result smaller(A __a, B __b) { return (Result)__a < (Result)__b ? __a : __b; } \
  static SHAKEDOWN_MATH_BOTH Result larger(A __a, B __b) { return (Result)__a > (Result)__b ? __a : __b; }
#define SHAKEDOWN_EACH_SIGN(Type)                                                 \
  SHAKEDOWN_INTEGER_LIMITS(min, max, Type, Type, Type)                            \
  SHAKEDOWN_INTEGER_LIMITS(min, max, unsigned Type, unsigned Type, unsigned Type) \
  SHAKEDOWN_INTEGER_LIMITS(min, max, unsigned Type, Type, unsigned Type)          \
  SHAKEDOWN_INTEGER_LIMITS(min, max, unsigned Type, unsigned Type, Type)
SHAKEDOWN_EACH_SIGN(int)
SHAKEDOWN_EACH_SIGN(long)
SHAKEDOWN_EACH_SIGN(long long)
SHAKEDOWN_INTEGER_LIMITS(umin, umax, unsigned, unsigned, unsigned)
SHAKEDOWN_INTEGER_LIMITS(llmin, llmax, __sim_s64, __sim_s64, __sim_s64)
SHAKEDOWN_INTEGER_LIMITS(ullmin, ullmax, __sim_u64, __sim_u64, __sim_u64)
#undef SHAKEDOWN_EACH_SIGN
#undef SHAKEDOWN_INTEGER_LIMITS

#define SHAKEDOWN_FLOATING_LIMITS(Result, suffix, A, B)                                            \
  static SHAKEDOWN_MATH_BOTH Result min(A __a, B __b) { return __builtin_fmin##suffix(__a, __b); } \
  static SHAKEDOWN_MATH_BOTH Result max(A __a, B __b) { return __builtin_fmax##suffix(__a, __b); }
SHAKEDOWN_FLOATING_LIMITS(float, f, float, float)
SHAKEDOWN_FLOATING_LIMITS(double, , double, double)
SHAKEDOWN_FLOATING_LIMITS(double, , float, double)
SHAKEDOWN_FLOATING_LIMITS(double, , double, float)
#undef SHAKEDOWN_FLOATING_LIMITS
