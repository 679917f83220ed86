// PTX's types, and how a value of each lies in a 64-bit word.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "scalar/scalar.hpp"

namespace shakedown::sim::scalar {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using u128 = __uint128_t;
using s128 = __int128_t;

// clang-format off
enum class Type : u32 {
  pred, b8, b16, b32, b64, u8, u16, u32, u64, s8, s16, s32, s64, f16, bf16, f16x2, bf16x2, tf32, f32, f64
};
// clang-format on

std::optional<Type> type_named(std::string_view name);
ValueType value_type(Type type);

inline unsigned width(Type type) { return value_type(type).width; }
constexpr bool is_signed(Type type) { return type >= Type::s8 && type <= Type::s64; }
constexpr bool is_floating(Type type) { return type >= Type::f16; }
constexpr bool is_pair(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }
constexpr bool is_bfloat16(Type type) { return type == Type::bf16 || type == Type::bf16x2; }

// The type of each half of a pair. Any other type stays as it is.
constexpr Type element_of(Type type) {
  if (!is_pair(type)) return type;
  return type == Type::f16x2 ? Type::f16 : Type::bf16;
}

constexpr u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

// The number in the low `count` bits, where `count` is from 1 to 64.
constexpr s128 integer_in(u64 word, unsigned count, bool with_sign) {
  if (!with_sign) return word & low_bits(count);
  return static_cast<s64>(word << (64 - count)) >> (64 - count);
}
inline s128 integer_in(u64 word, Type type) { return integer_in(word, width(type), is_signed(type)); }

// The nearest number that fits in `count` bits.
constexpr s128 saturated(s128 value, unsigned count, bool with_sign) {
  const s128 highest = low_bits(with_sign ? count - 1 : count);
  const s128 lowest = with_sign ? -highest - 1 : 0;
  if (value < lowest) return lowest;
  return value > highest ? highest : value;
}
inline s128 saturated(s128 value, Type type) { return saturated(value, width(type), is_signed(type)); }

template <class To, class From>
[[gnu::always_inline]] inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  return __builtin_bit_cast(To, from);
}

}  // namespace shakedown::sim::scalar
