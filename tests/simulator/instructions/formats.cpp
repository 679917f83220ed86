#include "formats.hpp"

namespace {

// Adds the values at which conversions change their behaviour: ties, and the limits of each narrower type.
std::vector<u64> with_limits(std::vector<u64> edges, bool of_double) {
  for (const double limit :
       {0.5,       1.5,      2.5,          127.5,           128.0,           255.5,         256.0,
        32767.5,   32768.0,  65504.0,      65520.0,         65536.0,         0x1p31,        0x1p32,
        0x1p63,    0x1p64,   0x1p-14,      0x1p-24,         0x1p-25,         0x1.8p-24,     0x1.002p0,
        0x1.006p0, 0x1.01p0, 0x1.03p0,     0x1.ffp127,      0x1.ffep127,     0x1p-134,      0x1p-149,
        0x1p-150,  0x1p-126, 0x1.000001p0, 0x1.fffffep-127, 0x1.ffffffp-127, 0x1.ffffffp127}) {
    for (const double value : {limit, -limit}) {
      const u64 bits = of_double ? to_bits(value) : to_bits(static_cast<float>(value));
      if (!of_double && static_cast<float>(value) != value) continue;
      edges.insert(edges.end(), {bits - 1, bits, bits + 1});
    }
  }
  return edges;
}

}  // namespace

// clang-format off
namespace formats {

const Format none{32, 0, {0}, true};
const Format flag{32, 0, {0, 1}, true};
const Format count{32, 0, {
    0, 1, 31, 32, 8, 33, 15, 16, 63, 64, 255, 24, 7, 17, 40, 65, 256, 261, 0x80000000, 0xffffffff}, true};
const Format position{32, 0, {0, 1, 31, 16, 8, 30, 5, 23}, true};

const Format i16{16, 0, {
    0, 1, 0xffff, 0x8000, 0x7fff, 2, 0x8001, 0xfffe, 7, 0x80, 0xff, 0x7f, 0x100, 0xff80, 0xff7f, 0x801, 0x803}};
const Format i32{32, 0, {
    0, 0xffffffff, 0x80000000, 0x7fffffff, 0x12345678, 1, 0x89abcdef, 2, 0x800000, 0xfffffffe, 0x7fffff, 0x80ff7f01,
    3, 7, 0x80000001, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 0xffffff80, 0xffffff7f, 0xffff8000,
    0xffff7fff, 0xffffff, 0x1000001, 0x1000003, 0x1010001, 0x801, 65519, 65520, 0xfffffff9, 0xfffffffd}};
const Format i64{64, 0, {
    0, ~0ULL, 1ULL << 63, ~0ULL >> 1, 0x0123456789abcdef, 1, 0xfedcba9876543210, 2, 0xffffffff, 1ULL << 32, ~1ULL,
    7, 0x80000000, 0x7fffffff, 0xffffffff80000000, 0xffffffff7fffffff, 0x8000000000000001, 0x20000000000001,
    0x20000000000003, 0x1000001000000001, 0x1010000000000001, 0xefefffffffffffff, 0x80, 0xffff, 0x8000, 65520, ~6ULL}};

// Each starts with the zeros, 1, -1, the smallest subnormal, the largest number, infinity, NaN, two numbers whose
// product is a tie, and more subnormals. An fma with that product and the smallest subnormal shows a double rounding.
const Format f16{16, 5, {
    0, 0x8000, 0x3c00, 0xbc00, 1, 0x7bff, 0x7c00, 0x7e00, 0x3e00, 0x3c03, 0x8001, 0x3ff, 0x400, 0x8400, 0x83ff,
    0xfbff, 0xfc00, 0xfe01, 0x7c01, 0x3bff, 0x3c01, 0x3800, 0xb800, 0x4100, 0xc100, 0x1000, 0x5800, 0xd808, 0x5bfc,
    0x7800, 0xf800}};
const Format bf16{16, 8, {
    0, 0x8000, 0x3f80, 0xbf80, 1, 0x7f7f, 0x7f80, 0x7fc0, 0x3fc0, 0x3f83, 0x8001, 0x7f, 0x80, 0x8080, 0x807f,
    0xff7f, 0xff80, 0xffc1, 0x7f81, 0x3f7f, 0x3f81, 0x3f00, 0xbf00, 0x4020, 0xc020, 0x3b80, 0x4700, 0x4f00, 0xcf00,
    0x4f80, 0x5f00, 0x5f80}};
const Format tf32{19, 8, {}};
const Format f32{32, 8, with_limits({
    0, 0x80000000, 0x3f800000, 0xbf800000, 1, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x3fc00000, 0x3f800003,
    0x80000001, 0x7fffff, 0x800000, 0x80800000, 0x807fffff, 0x800001, 0xff7fffff, 0xff800000, 0xffc12345,
    0x7f800001, 0x3f7fffff, 0x3f800001, 0x3f7ffffe, 0x33800000, 0x40000000, 0x40400000, 0xc0400000, 0x3eaaaaab,
    0x40490fdb, 0x7e800000, 0x7e800001, 0x4b800000},
    false)};
const Format f64{64, 11, with_limits({
    0, 1ULL << 63, 0x3ff0000000000000, 0xbff0000000000000, 1, 0x7fefffffffffffff, 0x7ff0000000000000,
    0x7ff8000000000000, 0x3ff8000000000000, 0x3ff0000000000003, 0x8000000000000001, 0xfffffffffffff,
    0x10000000000000, 0x8010000000000000, 0xffefffffffffffff, 0xfff0000000000000, 0xfff9234567891234,
    0x7ff0000000000001, 0x3fefffffffffffff, 0x3ff0000000000001, 0x3ca0000000000000, 0x4000000000000000,
    0x4008000000000000, 0xc008000000000000, 0x3fd5555555555555, 0x400921fb54442d18, 0x4340000000000000,
    0x41dfffffffe00000}, true)};

}  // namespace formats
// clang-format on

Exact Format::finite_value(u64 magnitude) const {
  const int exponent = static_cast<int>(magnitude >> fraction_bits());
  const u64 fraction = magnitude & ((1ULL << fraction_bits()) - 1);
  if (exponent == 0) return std::ldexp(static_cast<Exact>(fraction), 1 - bias() - fraction_bits());
  return std::ldexp(static_cast<Exact>(fraction + (1ULL << fraction_bits())), exponent - bias() - fraction_bits());
}

Exact Format::value(u64 bits) const {
  const u64 magnitude = bits & mask() >> 1;
  Exact size = NAN;
  if (magnitude <= infinity()) size = magnitude == infinity() ? INFINITY : finite_value(magnitude);
  return bits >> (width - 1) & 1 ? -size : size;
}

u64 Format::round(Exact exact, Rounding rounding) const {
  if (std::isnan(exact)) return mask() >> 1;
  const u64 sign = std::signbit(exact) ? 1ULL << (width - 1) : 0;
  const Exact size = std::fabs(exact);
  if (std::isinf(exact)) return sign | infinity();

  u64 below = 0;
  u64 above = infinity();
  while (above - below > 1) {
    const u64 middle = below + (above - below) / 2;
    (finite_value(middle) <= size ? below : above) = middle;
  }
  const Exact tie = (finite_value(below) + finite_value(above)) / 2;
  bool up = rounding == (sign ? rm : rp) && size != finite_value(below);
  if (rounding == rn || rounding == rna) up = size > tie || (size == tie && (rounding == rna || above % 2 == 0));
  return sign | (up ? above : below);
}

u64 Format::random_bits(Random& random) const {
  if (only_edges || random.below(4) == 0) return edges[random.below(edges.size())];
  const u64 bits = random.next() & mask();
  if (random.below(4) == 0) return bits;
  if (!is_real()) return bits >> random.below(width);
  // Most reals are of a size where sums round and functions are smooth.
  return (bits & ~infinity()) | (bias() - 6 + random.below(12)) << fraction_bits();
}
