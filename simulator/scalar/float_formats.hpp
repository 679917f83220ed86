// The floating-point formats. A double holds a value of any of them exactly.
#pragma once

#include "scalar/types.hpp"

namespace shakedown::sim::scalar {

enum class Rounding : u32 { nearest_even, toward_zero, down, up };

// What a GPU gives for NaN, whatever the sources were. Double precision keeps a source's NaN where there is one.
constexpr u16 half_nan = 0x7fff;
constexpr u32 float_nan = 0x7fffffff;
constexpr u64 double_nan = 0xfff8000000000000;
constexpr u64 double_quiet_bit = u64{1} << 51;

// In all of these, `type` is f16, bf16, f32 or f64.
double real_in(u64 word, Type type);
u64 encode_real(double value, Type type, Rounding rounding);
u64 encode_integer(s128 value, Type type, Rounding rounding);

// A subnormal number becomes a zero of the same sign, as .ftz asks.
u64 flushed(u64 word, Type type);

// A result under .ftz. A GPU flushes one that is too small after rounding to the format's full precision, even where
// the coarser rounding of a subnormal number would lift it to the smallest normal one.
u64 encode_flushing(double value, Type type, Rounding rounding);

// As .sat asks: between 0 and 1, and 0 for NaN.
double clamped_to_unit(double value);

// As .relu asks: NaN stays.
double rectified(double value);

// This has no branch, so that a loop over it is vectorized.
inline float widen_half(u16 half) {
  const u32 magnitude = half & 0x7fffU;
  const u32 normal = (magnitude << 13) + ((127U - 15) << 23);
  const u32 subnormal = bit_cast<u32>(static_cast<float>(static_cast<s32>(magnitude)) * 0x1p-24F);
  const u32 finite = magnitude < 0x400 ? subnormal : normal;
  const u32 word = (half & 0x8000U) << 16 | finite | (magnitude == 0x7c00 ? 0x7f800000 : 0);
  return bit_cast<float>(magnitude > 0x7c00 ? float_nan : word);
}

}  // namespace shakedown::sim::scalar
