// The functions that CUDA adds to the host's maths library. Newer versions of glibc have some of them already.
#pragma once
#pragma clang system_header

#include <math.h>

#if defined(__GLIBC__) && defined(_GNU_SOURCE)
#define SHAKEDOWN_GLIBC_FROM(minor) __GLIBC_PREREQ(2, minor)
#else
#define SHAKEDOWN_GLIBC_FROM(minor) 0
#endif

#if !SHAKEDOWN_GLIBC_FROM(41)
// The angle is brought near zero first, where multiplying it by pi loses nothing.
static inline double sinpi(double __a) {
  const double __turn = remainder(__a, 2.0);
  return sin(M_PI * (fabs(__turn) > 0.5 ? copysign(1.0, __turn) - __turn : __turn));
}
static inline double cospi(double __a) { return sinpi(0.5 - fabs(remainder(__a, 2.0))); }
static inline float sinpif(float __a) { return (float)sinpi((double)__a); }
static inline float cospif(float __a) { return (float)cospi((double)__a); }
#endif

#if !SHAKEDOWN_GLIBC_FROM(42)
static inline double rsqrt(double __a) { return 1 / sqrt(__a); }
static inline float rsqrtf(float __a) { return (float)rsqrt((double)__a); }
#endif

static inline double rcbrt(double __a) { return 1 / cbrt(__a); }
static inline float rcbrtf(float __a) { return (float)rcbrt((double)__a); }
static inline double normcdf(double __a) { return erfc(-__a * M_SQRT1_2) / 2; }
static inline float normcdff(float __a) { return (float)normcdf((double)__a); }

#undef SHAKEDOWN_GLIBC_FROM
