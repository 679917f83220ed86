// The manual's definitions, written plainly for the host. Nothing here is shared with the simulator.
#pragma once

#include <algorithm>
#include <cfenv>
#include <climits>
#include <cmath>
#include <limits>

#include "expected.hpp"

namespace reference {

using Wide = __int128_t;

template <class T>
constexpr u32 width_of = 8 * sizeof(T);

template <class T>
bool bit(T value, u64 position) {
  return position < width_of<T> && (static_cast<u64>(value) >> position & 1) != 0;
}

// The word whose bit i is rule(i).
template <class Rule>
u64 bit_by_bit(Rule rule) {
  u64 word = 0;
  for (u32 i = 0; i < 64; ++i) word |= static_cast<u64>(rule(i) ? 1 : 0) << i;
  return word;
}

template <class T>
Wide clamp_to(Wide value) {
  return std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

inline Wide distance(Wide a, Wide b) { return a < b ? b - a : a - b; }

template <class T>
u64 high_product(T a, T b) {
  return static_cast<__uint128_t>(Wide{a}) * static_cast<__uint128_t>(Wide{b}) >> width_of<T>;
}

template <class T>
Wide product_24(T a, T b) {
  const auto low_24 = [](T value) {
    return Wide{value & 0xffffff} - (std::is_signed_v<T> && bit(value, 23) ? 1 << 24 : 0);
  };
  return low_24(a) * low_24(b);
}

template <class T>
Expected quotient(T a, T b) {
  return b == 0 ? usually(-1) : expected_from(Wide{a} / b);
}

template <class T>
Expected remainder(T a, T b) {
  return b == 0 ? usually(-1) : expected_from(Wide{a} % b);
}

// The part with that index, of those that a word is cut into.
template <class Part>
int part(u32 word, int index) {
  return static_cast<Part>(word >> (width_of<Part> * index));
}

template <class PartOfA, class PartOfB>
u32 dot_product(u32 a, u32 b, u32 c, int first_byte = 0) {
  for (u32 i = 0; i < 4 / sizeof(PartOfA); ++i) c += part<PartOfA>(a, i) * part<PartOfB>(b, first_byte + i);
  return c;
}

template <class Part, class Rule>
u32 part_by_part(u32 a, u32 b, Rule rule) {
  Part parts[4 / sizeof(Part)];
  for (u32 i = 0; i < 4 / sizeof(Part); ++i) parts[i] = static_cast<Part>(rule(part<Part>(a, i), part<Part>(b, i)));
  u32 word = 0;
  std::memcpy(&word, parts, sizeof word);
  return word;
}

template <class T>
u32 count_ones(T a) {
  u32 ones = 0;
  for (u32 i = 0; i < width_of<T>; ++i) ones += bit(a, i);
  return ones;
}

// The highest bit that differs from the sign, or -1.
template <class T>
int highest_bit(T a) {
  int position = width_of<T> - 1;
  const bool sign = std::is_signed_v<T> && bit(a, position);
  while (position >= 0 && bit(a, position) == sign) --position;
  return position;
}

template <class T>
int lowest_bit(T a) {
  return highest_bit(static_cast<T>(a & (0 - a)));
}

inline int nth_set_bit(u32 mask, int base, int offset) {
  if (offset == 0) return bit(mask, base) ? base : -1;
  for (int position = base, seen = 0; position >= 0 && position < 32; position += offset > 0 ? 1 : -1) {
    seen += bit(mask, position);
    if (seen == std::abs(offset)) return position;
  }
  return -1;
}

template <class T>
u64 reversed(T a) {
  return bit_by_bit([&](u32 i) { return bit(a, width_of<T> - 1 - i); });
}

template <class T>
u64 shifted_left(T a, u32 count) {
  return bit_by_bit([&](u32 i) { return i >= count && bit(a, i - count); });
}

template <class T>
u64 shifted_right(T a, u32 count) {
  return bit_by_bit(
      [&](u64 i) { return bit(a, std::is_signed_v<T> ? std::min<u64>(i + count, width_of<T> - 1) : i + count); });
}

inline u64 joined(u32 low, u32 high) { return u64{high} << 32 | low; }

template <class T>
u64 extracted(T a, u32 start, u32 length) {
  const u32 last = width_of<T> - 1;
  const bool sign = std::is_signed_v<T> && length != 0 && bit(a, std::min(start + length - 1, last));
  return bit_by_bit([&](u32 i) { return i < length && start + i <= last ? bit(a, start + i) : sign; });
}

template <class T>
u64 inserted(T a, T b, u32 start, u32 length) {
  return bit_by_bit([&](u32 i) { return i >= start && i - start < length ? bit(a, i - start) : bit(b, i); });
}

// `sources` has a digit for each byte of the result, as the manual's table of modes has.
inline u32 permuted(u32 a, u32 b, u32 sources) {
  return bit_by_bit([&](u32 i) {
    const u32 digit = sources >> (i / 8 * 4) & 15;
    return bit(joined(a, b), digit % 8 * 8 + (digit >= 8 ? 7 : i % 8));
  });
}

inline u32 pick(u32 index, std::initializer_list<u32> choices) { return choices.begin()[index % choices.size()]; }

inline u32 packed(s32 a, s32 b, u32 c, int bits, bool with_sign) {
  const int lowest = with_sign ? -(1 << (bits - 1)) : 0;
  const auto field = [&](s32 value) { return std::clamp(value, lowest, lowest + (1 << bits) - 1) & ((1 << bits) - 1); };
  return u64{c} << 2 * bits | static_cast<u64>(field(a)) << bits | field(b);
}

// Double precision hands on a source's NaN.
inline float with_nan_of(float result, std::initializer_list<float>) { return result; }
inline double with_nan_of(double result, std::initializer_list<double> sources) {
  if (!std::isnan(result)) return result;
  for (const double source : sources) {
    if (std::isnan(source)) return from_bits<double>(to_bits(source) | 1ULL << 51);
  }
  return from_bits<double>(0xfff8000000000000);
}

enum Operation { add, sub, mul, div, fma, rcp, sqrt };

// The host's own IEEE 754 arithmetic. Volatile values keep it between the changes of rounding.
template <class Real>
Real computed(Operation operation, Rounding rounding, Real a, Real b = 0, Real c = 0) {
  const int host_roundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const volatile Real x = a;
  volatile Real result = 0;
  std::fesetround(host_roundings[rounding]);
  switch (operation) {
    case add: result = x + b; break;
    case sub: result = x - b; break;
    case mul: result = x * b; break;
    case div: result = x / b; break;
    case fma: result = std::fma(x, b, c); break;
    case rcp: result = 1 / x; break;
    case sqrt: result = std::sqrt(x); break;
  }
  std::fesetround(FE_TONEAREST);
  return with_nan_of(result, {a, b, c});
}

// A number that any narrow format rounds as it would round a * b + c.
inline Exact unrounded_fma(double a, double b, double c) {
  const double below = computed(fma, rm, a, b, c);
  const double above = computed(fma, rp, a, b, c);
  return below == above ? computed(fma, rn, a, b, c) : (Exact{below} + above) / 2;
}

template <class Real>
Real flush(Real value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(Real{0}, value) : value;
}
inline double flush_half(double value) { return std::fabs(value) < 0x1p-14 ? std::copysign(0.0, value) : value; }

template <class Real>
Real saturate(Real value) {
  return value > 0 ? std::min(value, Real{1}) : 0;
}
inline Exact relu(Exact value) { return std::signbit(value) && !std::isnan(value) ? 0 : value; }

template <class Real>
Real smaller(Real a, Real b) {
  if (std::isnan(a) != std::isnan(b)) return std::isnan(a) ? b : a;
  if (a == b) return std::signbit(a) ? a : b;
  return with_nan_of(a < b ? a : b, {a, b});
}

template <class Real>
Real larger(Real a, Real b) {
  return with_nan_of(-smaller(-a, -b), {a, b});
}

inline u64 to_f16(Exact value, Rounding rounding = rn) { return formats::f16.round(value, rounding); }
inline u64 to_bf16(Exact value, Rounding rounding = rn) { return formats::bf16.round(value, rounding); }
inline u64 to_f32(Exact value, Rounding rounding = rn) { return formats::f32.round(value, rounding); }
inline u64 to_f64(Exact value, Rounding rounding = rn) { return formats::f64.round(value, rounding); }

// A result under .ftz. It counts as subnormal if it would be below the normal numbers in a format with more exponents.
inline u64 to_flushed(const Format& format, Exact value, Rounding rounding = rn) {
  const Exact smallest_normal = format.value(1ULL << format.fraction_bits());
  const bool subnormal = std::fabs(format.value(format.round(value * 1024, rounding))) < smallest_normal * 1024;
  return format.round(subnormal ? std::copysign(0.0L, value) : value, rounding);
}
inline u64 to_flushed_f16(Exact value) { return to_flushed(formats::f16, value); }

inline u64 computed_with_ftz(Operation operation, Rounding rounding, float a, float b = 0, float c = 0) {
  const double x = flush(a);
  const double y = flush(b);
  const double z = flush(c);
  const bool could_round_twice = operation == fma && rounding == rn;
  return to_flushed(formats::f32, could_round_twice ? unrounded_fma(x, y, z) : computed(operation, rounding, x, y, z),
                    rounding);
}

// As .satfinite asks.
inline u64 to_finite(const Format& format, Exact value, Rounding rounding) {
  const u64 bits = format.round(value, rounding);
  return std::isinf(format.value(bits)) ? bits - 1 : bits;
}

// To and from double precision, a NaN keeps its sign and the top of its payload.
inline u64 converted(u64 bits, const Format& from, const Format& to, Rounding rounding) {
  if (!std::isnan(from.value(bits))) return to.round(from.value(bits), rounding);
  const u64 payload = bits << (64 - from.fraction_bits()) >> (64 - to.fraction_bits());
  return (bits >> (from.width - 1)) << (to.width - 1) | to.infinity() | 1ULL << (to.fraction_bits() - 1) | payload;
}

template <class Real>
Real whole(Real value, Rounding rounding) {
  if (rounding == rn) return with_nan_of(std::rint(value), {value});
  const bool down = rounding == rm || (rounding == rz && value > 0);
  return with_nan_of(down ? std::floor(value) : std::ceil(value), {value});
}

template <class T>
T to_integer(double value, Rounding rounding, bool from_double = false) {
  if (std::isnan(value)) return from_double || sizeof(T) == 8 ? static_cast<T>(1ULL << (width_of<T> - 1)) : 0;
  return std::clamp<Exact>(whole(value, rounding), std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

// For an increasing function: the double at which it reaches `target`, found by halving the range of encodings.
inline double solved(Exact (*function)(Exact), Exact target) {
  const auto number = [](Wide rank) { return std::copysign(from_bits<double>(distance(rank, 0)), rank < 0 ? -1 : 1); };
  if (std::isnan(target) || target < function(-INFINITY) || target > function(INFINITY)) return NAN;
  if (target == function(-INFINITY) || target == function(INFINITY))
    return target == function(INFINITY) ? INFINITY : -INFINITY;
  if (target == function(0)) return 0;
  Wide above = to_bits(64.0);
  Wide below = -above;
  while (above - below > 1) {
    const Wide middle = (below + above) / 2;
    (function(number(middle)) < target ? below : above) = middle;
  }
  return number(above);
}

inline Exact normal_distribution(Exact x) { return std::erfc(-x / std::sqrt(2.0L)) / 2; }

// Each of erf and erfc is solved only where its own values are far apart.
inline double inverse_erfc(Exact y) {
  if (y > 1.5L) return -inverse_erfc(2 - y);
  return y > 0.5L ? solved(erfl, 1 - y) : -solved([](Exact x) { return std::erfc(-x); }, y);
}
inline double inverse_erf(Exact y) {
  return std::fabs(y) < 0.5L ? solved(erfl, y) : std::copysign(inverse_erfc(1 - std::fabs(y)), static_cast<double>(y));
}

inline Exact sine_pi(Exact x) {
  const Exact nearest = std::rint(x);
  return std::sin(M_PIl * (x - nearest)) * (std::fmod(nearest, 2) == 0 ? 1 : -1);
}
inline Exact cosine_pi(Exact x) { return sine_pi(0.5L - std::fabs(std::fmod(x, 2))); }

// Bessel's integral, by the midpoint rule, which converges at once for a periodic function.
inline Exact modified_bessel(int order, Exact x) {
  constexpr int steps = 64;
  Exact sum = 0;
  for (int step = 0; step < steps; ++step) {
    const Exact angle = M_PIl * (step + 0.5L) / steps;
    sum += std::exp(x * std::cos(angle)) * std::cos(order * angle);
  }
  return sum / steps;
}

}  // namespace reference
