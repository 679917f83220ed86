#include "scalar/float_formats.hpp"

#include <cmath>

namespace shakedown::sim {
namespace scalar {
namespace {

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;

  int lowest_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  u64 sign_bit() const { return u64{1} << (exponent_bits + fraction_bits); }
  u64 infinity() const { return low_bits(exponent_bits) << fraction_bits; }
};

FloatFormat format_of(Type type) {
  switch (type) {
    case Type::f16: return {5, 10};
    case Type::bf16: return {8, 7};
    case Type::f32: return {8, 23};
    default: return {11, 52};
  }
}

// Rounds significand * 2^exponent, and gives its encoding without the sign. The significand is not zero.
u64 encode_magnitude(u64 significand, int exponent, bool negative, FloatFormat format, Rounding rounding) {
  const bool away = rounding == (negative ? Rounding::down : Rounding::up);
  const int leading = exponent + 63 - __builtin_clzll(significand);
  const int binade = leading > format.lowest_exponent() ? leading : format.lowest_exponent();

  // In fixed point, with 64 bits below the result's last place. Any value below a quarter of that place rounds alike.
  const int shift = 64 + exponent - (binade - format.fraction_bits);
  const u128 scaled = shift >= 0 ? u128{significand} << shift : 1;
  const auto kept = static_cast<u64>(scaled >> 64);
  const auto dropped = static_cast<u64>(scaled);
  const bool nearest = rounding == Rounding::nearest_even;
  const bool increment = nearest ? dropped > (u64{1} << 63) - (kept & 1) : away && dropped != 0;

  // The leading bit, and any carry out of the fraction, add themselves to the exponent.
  const u64 word = (static_cast<u64>(binade - format.lowest_exponent()) << format.fraction_bits) + kept + increment;
  if (word < format.infinity()) return word;
  return nearest || away ? format.infinity() : format.infinity() - 1;
}

}  // namespace

double real_in(u64 word, Type type) {
  switch (type) {
    case Type::f16: return half_to_float(static_cast<u16>(word));
    case Type::bf16: return bfloat16_to_float(static_cast<u16>(word));
    case Type::f64: return bit_cast<double>(word);
    default: return bit_cast<float>(static_cast<u32>(word));
  }
}

[[gnu::noinline]] u64 encode_real(double value, Type type, Rounding rounding) {
  const auto bits = bit_cast<u64>(value);
  if (type == Type::f64) return bits;
  const FloatFormat format = format_of(type);
  if (std::isnan(value)) return format.sign_bit() - 1;

  const bool negative = std::signbit(value);
  u64 magnitude = 0;
  if (std::isinf(value)) {
    magnitude = format.infinity();
  } else if (value != 0) {
    // A subnormal double is taken for a normal one. Both are far below what any narrower format holds.
    const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 - 52;
    magnitude = encode_magnitude((bits & low_bits(52)) | u64{1} << 52, exponent, negative, format, rounding);
  }
  return (negative ? format.sign_bit() : 0) | magnitude;
}

u64 encode_integer(s128 value, Type type, Rounding rounding) {
  if (value == 0) return 0;
  const FloatFormat format = format_of(type);
  const bool negative = value < 0;
  const u64 magnitude = encode_magnitude(static_cast<u64>(negative ? -value : value), 0, negative, format, rounding);
  return (negative ? format.sign_bit() : 0) | magnitude;
}

u64 flushed(u64 word, Type type) {
  const FloatFormat format = format_of(type);
  return (word & format.infinity()) == 0 ? word & format.sign_bit() : word;
}

u64 encode_flushing(double value, Type type, Rounding rounding) {
  // Just below the smallest normal number, twice the value is rounded to full precision.
  const FloatFormat format = format_of(type);
  const u64 doubled = encode_real(2 * value, type, rounding);
  const bool too_small = (doubled & format.infinity()) >> format.fraction_bits <= 1;
  return too_small ? doubled & format.sign_bit() : encode_real(value, type, rounding);
}

double clamped_to_unit(double value) {
  if (value > 1) return 1;
  return value > 0 ? value : 0;
}

double rectified(double value) { return value <= 0 ? 0 : value; }

}  // namespace scalar

float half_to_float(std::uint16_t half) { return scalar::widen_half(half); }

std::uint16_t round_to_half(double value) {
  return scalar::encode_real(value, scalar::Type::f16, scalar::Rounding::nearest_even);
}

float bfloat16_to_float(std::uint16_t bfloat16) { return scalar::bit_cast<float>(std::uint32_t{bfloat16} << 16); }

std::uint16_t round_to_bfloat16(double value) {
  return scalar::encode_real(value, scalar::Type::bf16, scalar::Rounding::nearest_even);
}

}  // namespace shakedown::sim
