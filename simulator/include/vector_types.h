// The vector types, such as float4, and dim3. C files may include this too.
#pragma once

#include "shakedown_sim/qualifiers.h"

#define SHAKEDOWN_VECTOR(name, T, alignment, ...) \
  typedef struct __align__(alignment) name {      \
    T __VA_ARGS__;                                \
  } name;

// Vectors of two and four are aligned to their size, up to the 16 bytes of the widest access.
#define SHAKEDOWN_VECTORS(name, T)                  \
  SHAKEDOWN_VECTOR(name##1, T, sizeof(T), x)        \
  SHAKEDOWN_VECTOR(name##2, T, 2 * sizeof(T), x, y) \
  SHAKEDOWN_VECTOR(name##3, T, sizeof(T), x, y, z)  \
  SHAKEDOWN_VECTOR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16, x, y, z, w)

#define SHAKEDOWN_WIDE_VECTORS(name, T)            \
  SHAKEDOWN_VECTORS(name, T)                       \
  SHAKEDOWN_VECTOR(name##4_16a, T, 16, x, y, z, w) \
  SHAKEDOWN_VECTOR(name##4_32a, T, 32, x, y, z, w)

SHAKEDOWN_VECTORS(char, signed char)
SHAKEDOWN_VECTORS(uchar, unsigned char)
SHAKEDOWN_VECTORS(short, short)
SHAKEDOWN_VECTORS(ushort, unsigned short)
SHAKEDOWN_VECTORS(int, int)
SHAKEDOWN_VECTORS(uint, unsigned)
SHAKEDOWN_VECTORS(float, float)
SHAKEDOWN_WIDE_VECTORS(long, long)
SHAKEDOWN_WIDE_VECTORS(ulong, unsigned long)
SHAKEDOWN_WIDE_VECTORS(longlong, long long)
SHAKEDOWN_WIDE_VECTORS(ulonglong, unsigned long long)
SHAKEDOWN_WIDE_VECTORS(double, double)

#undef SHAKEDOWN_VECTOR
#undef SHAKEDOWN_VECTORS
#undef SHAKEDOWN_WIDE_VECTORS

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  SHAKEDOWN_HOST_DEVICE constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  SHAKEDOWN_HOST_DEVICE constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  SHAKEDOWN_HOST_DEVICE constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
