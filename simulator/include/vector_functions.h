// make_float4 and its like.
#pragma once

#include "vector_types.h"

#define SHAKEDOWN_MAKE(name, parameters, ...)                \
  static SHAKEDOWN_HOST_DEVICE name make_##name parameters { \
    name vector = {__VA_ARGS__};                             \
    return vector;                                           \
  }

#define SHAKEDOWN_MAKERS(name, T)                   \
  SHAKEDOWN_MAKE(name##1, (T x), x)                 \
  SHAKEDOWN_MAKE(name##2, (T x, T y), x, y)         \
  SHAKEDOWN_MAKE(name##3, (T x, T y, T z), x, y, z) \
  SHAKEDOWN_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

#define SHAKEDOWN_WIDE_MAKERS(name, T)                          \
  SHAKEDOWN_MAKERS(name, T)                                     \
  SHAKEDOWN_MAKE(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
  SHAKEDOWN_MAKE(name##4_32a, (T x, T y, T z, T w), x, y, z, w)

SHAKEDOWN_MAKERS(char, signed char)
SHAKEDOWN_MAKERS(uchar, unsigned char)
SHAKEDOWN_MAKERS(short, short)
SHAKEDOWN_MAKERS(ushort, unsigned short)
SHAKEDOWN_MAKERS(int, int)
SHAKEDOWN_MAKERS(uint, unsigned)
SHAKEDOWN_MAKERS(float, float)
SHAKEDOWN_WIDE_MAKERS(long, long)
SHAKEDOWN_WIDE_MAKERS(ulong, unsigned long)
SHAKEDOWN_WIDE_MAKERS(longlong, long long)
SHAKEDOWN_WIDE_MAKERS(ulonglong, unsigned long long)
SHAKEDOWN_WIDE_MAKERS(double, double)

#undef SHAKEDOWN_MAKE
#undef SHAKEDOWN_MAKERS
#undef SHAKEDOWN_WIDE_MAKERS
