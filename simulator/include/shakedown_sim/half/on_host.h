// What device code does with one instruction, host code does with these functions.
#pragma once
#pragma clang system_header

#include <math.h>

#ifdef __CUDA_ARCH__
#define SHAKEDOWN_EITHER(on_device, on_host) on_device
#else
#define SHAKEDOWN_EITHER(on_device, on_host) on_host
#endif

namespace __shakedown {

enum Rounding { round_rn, round_rz, round_rd, round_ru };

// The format is the one with that many bits of fraction: 10 for half precision, and 7 for bfloat16.
inline float widen(unsigned short bits, int fraction_bits) {
  if (fraction_bits == 7) return __builtin_bit_cast(float, (unsigned)bits << 16);
  const unsigned magnitude = bits & 0x7fffu;
  if (magnitude > 0x7c00) return __builtin_bit_cast(float, 0x7fffffff);
  const float normal = __builtin_bit_cast(float, (magnitude << 13) + ((127u - 15) << 23));
  const float value = magnitude == 0x7c00 ? __builtin_inff() : magnitude < 0x400 ? magnitude / 16777216.0f : normal;
  return bits & 0x8000 ? -value : value;
}

inline unsigned short narrow(double value, int fraction_bits, Rounding rounding) {
  if (value != value) return 0x7fff;
  const __sim_u64 bits = __builtin_bit_cast(__sim_u64, value);
  const unsigned sign = bits >> 48 & 0x8000;
  const unsigned infinity = 0x7fffu >> fraction_bits << fraction_bits;
  if (value == 0) return sign;
  if (__builtin_isinf(value)) return sign | infinity;

  const int lowest = 2 - (1 << (14 - fraction_bits));
  const int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  const int binade = exponent > lowest ? exponent : lowest;
  const int shift = 52 - fraction_bits + (binade - exponent < 16 ? binade - exponent : 16);
  const __sim_u64 significand = (bits & ((1ull << 52) - 1)) | 1ull << 52;
  const bool away = rounding == (sign ? round_rd : round_ru);
  const __sim_u64 to_nearest = (1ull << (shift - 1)) - 1 + (significand >> shift & 1);
  const __sim_u64 bias = rounding == round_rn ? to_nearest : away ? (1ull << shift) - 1 : 0;
  const __sim_u64 magnitude = ((__sim_u64)(binade - lowest) << fraction_bits) + ((significand + bias) >> shift);
  return sign | (magnitude < infinity ? magnitude : rounding == round_rn || away ? infinity : infinity - 1);
}

// A double that narrows as the number itself would. The bits of a huge integer that a double can't hold become one bit.
inline double as_double(double value) { return value; }
inline double as_double(float value) { return value; }
template <class Integer>
inline double as_double(Integer value) {
  const bool exact = (double)value < 9e15 && (double)value > -9e15;
  return (double)(exact || value % 2048 == 0 ? value : (Integer)((value & ~(Integer)2047) | 2048));
}

inline double whole(float value, Rounding rounding) {
  return rounding == round_rn   ? rint(value)
         : rounding == round_rz ? trunc(value)
         : rounding == round_rd ? floor(value)
                                : ceil(value);
}

template <class Integer>
inline Integer to_integer(float value, Rounding rounding) {
  const __sim_u64 top = 1ull << (8 * sizeof(Integer) - 1);
  const Integer lowest = (Integer)-1 < 0 ? (Integer)top : 0;
  const Integer highest = (Integer)~lowest;
  if (value != value) return sizeof(Integer) == 8 ? (Integer)top : 0;
  const double rounded = whole(value, rounding);
  return rounded <= (double)lowest ? lowest : rounded >= (double)highest ? highest : (Integer)rounded;
}

// A NaN loses, and -0 is less than +0.
inline double smaller(double a, double b) { return b != b || a < b || (a == b && __builtin_signbit(a)) ? a : b; }
inline double larger(double a, double b) { return -smaller(-a, -b); }

}  // namespace __shakedown
