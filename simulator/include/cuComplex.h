// Complex numbers in single and double precision, for host and device, in C or C++.
#pragma once
#pragma clang system_header

#include "cuda_runtime.h"
#include "shakedown_sim/math/wrappers.h"

#include <math.h>

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define SHAKEDOWN_COMPLEX(Complex, Real, f)                                                                           \
  static SHAKEDOWN_MATH_BOTH Complex make_##Complex(Real real, Real imaginary) {                                      \
    const Complex z = {real, imaginary};                                                                              \
    return z;                                                                                                         \
  }                                                                                                                   \
  static SHAKEDOWN_MATH_BOTH Real cuCreal##f(Complex z) { return z.x; }                                               \
  static SHAKEDOWN_MATH_BOTH Real cuCimag##f(Complex z) { return z.y; }                                               \
  static SHAKEDOWN_MATH_BOTH Real cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }                                 \
  static SHAKEDOWN_MATH_BOTH Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }                       \
  static SHAKEDOWN_MATH_BOTH Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); } \
  static SHAKEDOWN_MATH_BOTH Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); } \
  static SHAKEDOWN_MATH_BOTH Complex cuCmul##f(Complex a, Complex b) {                                                \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                              \
  }                                                                                                                   \
  static SHAKEDOWN_MATH_BOTH Complex cuCfma##f(Complex a, Complex b, Complex c) {                                     \
    return cuCadd##f(cuCmul##f(a, b), c);                                                                             \
  }                                                                                                                   \
  /* Dividing by the length twice, rather than by its square, keeps the intermediate values in range. */              \
  static SHAKEDOWN_MATH_BOTH Complex cuCdiv##f(Complex a, Complex b) {                                                \
    const Real length = cuCabs##f(b);                                                                                 \
    return cuCmul##f(make_##Complex(a.x / length, a.y / length), make_##Complex(b.x / length, -b.y / length));        \
  }
SHAKEDOWN_COMPLEX(cuFloatComplex, float, f)
SHAKEDOWN_COMPLEX(cuDoubleComplex, double, )
#undef SHAKEDOWN_COMPLEX

static SHAKEDOWN_MATH_BOTH cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
static SHAKEDOWN_MATH_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
static SHAKEDOWN_MATH_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
