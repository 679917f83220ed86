// The operands of the table's rows: for each type, its edge values and what its bits mean.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <vector>

#include "table.hpp"

using Exact = long double;
enum Rounding { rn, rz, rm, rp, rna };

struct Format {
  int width;
  int exponent_bits;       // 0 for an integer
  std::vector<u64> edges;  // the most telling come first, since a row with many sources combines only those
  bool only_edges = false;

  bool is_real() const { return exponent_bits != 0; }
  int fraction_bits() const { return width - 1 - exponent_bits; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  u64 mask() const { return ~0ULL >> (64 - width); }
  u64 infinity() const { return ((1ULL << exponent_bits) - 1) << fraction_bits(); }

  // What IEEE 754 says that the bits mean. `finite_value` gives infinity the value of the next power of two.
  Exact finite_value(u64 magnitude) const;
  Exact value(u64 bits) const;

  // Searches the format's values for the two around `exact`. NaN gives the canonical NaN.
  u64 round(Exact exact, Rounding rounding) const;

  u64 random_bits(Random& random) const;
};

namespace formats {
extern const Format none, flag, count, position, i16, i32, i64, f16, bf16, tf32, f32, f64;
}

// For each name that a row may give an operand: the type of its register, its format, and its value for the reference.
namespace operand {

template <class T, const Format& its_format>
struct Plain {
  using Register = T;
  static constexpr const Format* format = &its_format;
  static constexpr bool holds_pairs = false;
  static T value(u64 bits) { return from_bits<T>(bits); }
};

template <class T, const Format& its_format>
struct Narrow : Plain<T, its_format> {
  static constexpr bool holds_pairs = sizeof(T) == 4;
  static double value(u64 bits) { return static_cast<double>(its_format.value(bits)); }
};

using none = Plain<::u32, formats::none>;
using flag = Plain<::u32, formats::flag>;
using count = Plain<::u32, formats::count>;
using position = Plain<::u32, formats::position>;
using f32 = Plain<float, formats::f32>;
using f64 = Plain<double, formats::f64>;
using f16 = Narrow<::u16, formats::f16>;
using bf16 = Narrow<::u16, formats::bf16>;
using half = Narrow<__half, formats::f16>;
using bfloat = Narrow<__nv_bfloat16, formats::bf16>;

// A register that is twice as wide as its format holds two cases.
using f16x2 = Narrow<::u32, formats::f16>;
using bf16x2 = Narrow<::u32, formats::bf16>;
using halfx2 = Narrow<__half2, formats::f16>;
using bfloatx2 = Narrow<__nv_bfloat162, formats::bf16>;
using u16x2 = Narrow<::u32, formats::i16>;

using u16 = Plain<::u16, formats::i16>;
using s16 = Plain<::s16, formats::i16>;
using u32 = Plain<::u32, formats::i32>;
using s32 = Plain<::s32, formats::i32>;
using u64 = Plain<::u64, formats::i64>;
using s64 = Plain<::s64, formats::i64>;

}  // namespace operand
