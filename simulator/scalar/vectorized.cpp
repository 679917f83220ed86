#include "scalar/vectorized.hpp"

#include <cmath>
#include <iterator>

#include "scalar/float_formats.hpp"
#include "scalar/lane_loop.hpp"

namespace shakedown::sim::scalar {
namespace vectorized {
namespace {

// clang-format off
template <class To, class From> To convert(From a) { return static_cast<To>(+a); }

template <class T> T add(T a, T b) { return a + b; }
template <class T> T subtract(T a, T b) { return a - b; }
template <class T> T multiply(T a, T b) { return a * b; }
template <class T> T multiply_add(T a, T b, T c) { return a * b + c; }
template <class T> T negate(T a) { return -a; }
template <class T> T minimum(T a, T b) { return a < b ? a : b; }
template <class T> T maximum(T a, T b) { return a < b ? b : a; }
template <class Wide, class T> Wide multiply_wide(T a, T b) { return Wide{a} * b; }
template <class Wide, class T> u64 multiply_add_wide(T a, T b, u64 c) { return Wide{a} * b + c; }
template <class Wide, class T> u32 multiply_high(T a, T b) { return static_cast<u64>(Wide{a} * b) >> 32; }

template <class T> T both(T a, T b) { return a & b; }
template <class T> T either(T a, T b) { return a | b; }
template <class T> T differing(T a, T b) { return a ^ b; }
template <class T> T invert(T a) { return ~a; }

template <class T> bool equal(T a, T b) { return a == b; }
template <class T> bool unequal(T a, T b) { return a != b; }
template <class T> bool less(T a, T b) { return a < b; }
template <class T> bool at_most(T a, T b) { return a <= b; }
template <class T> bool greater(T a, T b) { return a > b; }
template <class T> bool at_least(T a, T b) { return a >= b; }
template <auto comparison> bool opposite(float a, float b) { return !comparison(a, b); }
template <class T> T select(T a, T b, bool first) { return first ? a : b; }
// clang-format on

u32 absolute(s32 a) { return a < 0 ? -static_cast<u32>(a) : a; }

// The host traps on a division by zero, and on the lowest number divided by -1.
template <class T>
T divide(T a, T b) {
  if (b == 0) return -1;
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return -static_cast<std::make_unsigned_t<T>>(a);
  return a / b;
}

template <class T>
T remainder(T a, T b) {
  if (b == 0) return -1;
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : a % b;
}

template <class T>
T shift_left(T a, u32 count) {
  constexpr T last = 8 * sizeof(T) - 1;
  return (a << (T{count} & last)) & -static_cast<T>(T{count} <= last);
}

template <class T>
T shift_right(T a, u32 count) {
  using Bits = std::make_unsigned_t<T>;
  constexpr Bits last = 8 * sizeof(T) - 1;
  // AVX2 has no signed shift of 64 bits. Inverting a negative number before and after has the same effect.
  const Bits sign = -static_cast<Bits>(std::is_signed_v<T> ? static_cast<Bits>(a) >> last : 0);
  return (((a ^ sign) >> (Bits{count} & last)) & -static_cast<Bits>(Bits{count} <= last)) ^ sign;
}

u32 extract_field(u32 a, u32 start, u32 length) {
  return shift_right(a, start & 0xff) & ~shift_left(~0U, length & 0xff);
}

u32 funnel_left(u32 low, u32 high, u32 count) { return high << (count & 31) | low >> 1 >> (~count & 31); }

u32 selected_byte(u32 a, u32 b, u32 selector) {
  const u32 byte = (selector & 4 ? b : a) >> (8 * (selector & 3));
  return (selector & 8 ? -(byte >> 7 & 1) : byte) & 0xff;
}

u32 permute(u32 a, u32 b, u32 selectors) {
  return selected_byte(a, b, selectors) | selected_byte(a, b, selectors >> 4) << 8 |
         selected_byte(a, b, selectors >> 8) << 16 | selected_byte(a, b, selectors >> 12) << 24;
}

// Gives a result the NaN that a GPU would give it.
float settled(float result, float = 0, float = 0, float = 0) {
  return std::isnan(result) ? bit_cast<float>(float_nan) : result;
}

double settled(double result, double a, double b, double c = 0) {
  u64 nan = std::isnan(c) ? bit_cast<u64>(c) : double_nan;
  nan = std::isnan(b) ? bit_cast<u64>(b) : nan;
  nan = std::isnan(a) ? bit_cast<u64>(a) : nan;
  return std::isnan(result) ? bit_cast<double>(nan | double_quiet_bit) : result;
}

// clang-format off
template <class T> T real_add(T a, T b) { return settled(a + b, a, b); }
template <class T> T real_subtract(T a, T b) { return settled(a - b, a, b); }
template <class T> T real_multiply(T a, T b) { return settled(a * b, a, b); }
template <class T> T real_divide(T a, T b) { return settled(a / b, a, b); }
template <class T> T real_fma(T a, T b, T c) { return settled(std::fma(a, b, c), a, b, c); }
// clang-format on

float float_reciprocal(float a) { return settled(1 / a); }
float float_negate(float a) { return settled(-a); }
float float_absolute(float a) { return settled(std::fabs(a)); }
float float_power_of_two(float a) { return settled(static_cast<float>(std::exp2(double{a}))); }

// clang would fold settled(std::sqrt(a)) into the bare root, which has the host's NaN.
float float_root(float a) { return a >= 0 ? std::copysign(std::sqrt(std::fabs(a)), a) : bit_cast<float>(float_nan); }

// Equal values differ at most in the sign of a zero, and -0 is the smaller.
float float_minimum(float a, float b) {
  const float chosen = a < b || std::isnan(b) ? a : b;
  return settled(a == b ? bit_cast<float>(bit_cast<u32>(a) | bit_cast<u32>(b)) : chosen);
}

float float_maximum(float a, float b) {
  const float chosen = a > b || std::isnan(b) ? a : b;
  return settled(a == b ? bit_cast<float>(bit_cast<u32>(a) & bit_cast<u32>(b)) : chosen);
}

s32 truncate(float a) {
  const auto inside = static_cast<s32>(std::fabs(a) < 0x1p31F ? a : 0);
  return inside | (a >= 0x1p31F ? INT32_MAX : 0) | (a <= -0x1p31F ? INT32_MIN : 0);
}

u16 narrow_to_half(float a) {
  const u32 magnitude = bit_cast<u32>(a) & 0x7fffffff;
  const u32 normal = (magnitude - ((127U - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // The last place of a float near 0.5 is that of a subnormal half, so the sum does the rounding.
  const u32 subnormal = bit_cast<u32>(std::fabs(a) + 0.5F) - bit_cast<u32>(0.5F);
  const u32 rounded = magnitude < bit_cast<u32>(0x1p-14F) ? subnormal : minimum(normal, 0x7c00U);
  return magnitude > 0x7f800000 ? half_nan : (bit_cast<u32>(a) >> 16 & 0x8000) | rounded;
}

u32 narrow_to_halves(float upper, float lower) { return u32{narrow_to_half(upper)} << 16 | narrow_to_half(lower); }

u32 widen_bfloat16(u32 a) { return a << 16; }

u16 narrow_to_bfloat16(u32 a) { return (a & 0x7fffffff) > 0x7f800000 ? half_nan : (a + 0x7fff + (a >> 16 & 1)) >> 16; }

// Logic on predicates is one operation for the whole warp.
template <auto function>
void mask_logic(void* result, const void* a, const void* b, const void*, const void*, LaneContext) {
  const LaneMask first = *static_cast<const LaneMask*>(a);
  if constexpr (std::is_invocable_v<decltype(function), LaneMask>) {
    *static_cast<LaneMask*>(result) = function(first);
  } else {
    *static_cast<LaneMask*>(result) = function(first, *static_cast<const LaneMask*>(b));
  }
}

template <auto function>
constexpr VectorizedLoop on_masks(std::string_view opcodes) {
  return {opcodes, mask_logic<function>, mask_logic<function>};
}

constexpr VectorizedLoop loops[] = {
    // Moves and integer arithmetic
    loop<convert<u32, u32>>("mov.b32 mov.u32 mov.s32 mov.f32 cvt.u32.u32 cvt.s32.s32"),
    loop<convert<u64, u64>>("mov.b64 mov.u64 mov.s64 mov.f64 cvt.u64.u64 cvt.s64.s64"),
    loop<convert<u16, u16>>("mov.b16 mov.u16 cvt.u16.u32 cvt.u32.u16"),
    loop<add<u32>>("add.s32 add.u32"),
    loop<subtract<u32>>("sub.s32 sub.u32"),
    loop<multiply<u32>>("mul.lo.s32 mul.lo.u32"),
    loop<multiply_add<u32>>("mad.lo.s32 mad.lo.u32"),
    loop<negate<u32>>("neg.s32"),
    loop<add<u64>>("add.s64 add.u64"),
    loop<subtract<u64>>("sub.s64 sub.u64"),
    loop<multiply<u64>>("mul.lo.s64 mul.lo.u64"),
    loop<multiply_add<u64>>("mad.lo.s64 mad.lo.u64"),
    loop<negate<u64>>("neg.s64"),
    loop<add<s16>>("add.s16"),
    loop<absolute>("abs.s32"),
    loop<multiply_wide<s64, s32>>("mul.wide.s32"),
    loop<multiply_add_wide<s64, s32>>("mad.wide.s32"),
    loop<multiply_high<s64, s32>>("mul.hi.s32"),
    loop<multiply_wide<u64, u32>>("mul.wide.u32"),
    loop<multiply_add_wide<u64, u32>>("mad.wide.u32"),
    loop<multiply_high<u64, u32>>("mul.hi.u32"),
    loop<minimum<s32>>("min.s32"),
    loop<maximum<s32>>("max.s32"),
    loop<divide<s32>>("div.s32"),
    loop<remainder<s32>>("rem.s32"),
    loop<minimum<u32>>("min.u32"),
    loop<maximum<u32>>("max.u32"),
    loop<divide<u32>>("div.u32"),
    loop<remainder<u32>>("rem.u32"),
    loop<minimum<s64>>("min.s64"),
    loop<maximum<s64>>("max.s64"),
    loop<divide<s64>>("div.s64"),
    loop<remainder<s64>>("rem.s64"),
    loop<minimum<u64>>("min.u64"),
    loop<maximum<u64>>("max.u64"),
    loop<divide<u64>>("div.u64"),
    loop<remainder<u64>>("rem.u64"),

    // Logic and shifts
    loop<both<u16>>("and.b16"),
    loop<either<u16>>("or.b16"),
    loop<differing<u16>>("xor.b16"),
    loop<both<u32>>("and.b32"),
    loop<either<u32>>("or.b32"),
    loop<differing<u32>>("xor.b32"),
    loop<both<u64>>("and.b64"),
    loop<either<u64>>("or.b64"),
    loop<differing<u64>>("xor.b64"),
    loop<invert<u32>>("not.b32"),
    loop<shift_left<u32>>("shl.b32"),
    loop<shift_right<u32>>("shr.u32 shr.b32"),
    loop<shift_right<s32>>("shr.s32"),
    loop<invert<u64>>("not.b64"),
    loop<shift_left<u64>>("shl.b64"),
    loop<shift_right<u64>>("shr.u64 shr.b64"),
    loop<shift_right<s64>>("shr.s64"),
    loop<extract_field>("bfe.u32"),
    loop<funnel_left>("shf.l.wrap.b32"),
    loop<permute>("prmt.b32"),
    on_masks<convert<u32, u32>>("mov.pred"),
    on_masks<both<LaneMask>>("and.pred"),
    on_masks<either<LaneMask>>("or.pred"),
    on_masks<differing<LaneMask>>("xor.pred"),
    on_masks<invert<LaneMask>>("not.pred"),

    // Comparison and selection
    loop<equal<u16>>("setp.eq.s16 setp.eq.u16 setp.eq.b16"),
    loop<unequal<u16>>("setp.ne.s16 setp.ne.u16 setp.ne.b16"),
    loop<equal<u32>>("setp.eq.s32 setp.eq.u32 setp.eq.b32"),
    loop<unequal<u32>>("setp.ne.s32 setp.ne.u32 setp.ne.b32"),
    loop<equal<u64>>("setp.eq.s64 setp.eq.u64 setp.eq.b64"),
    loop<unequal<u64>>("setp.ne.s64 setp.ne.u64 setp.ne.b64"),
    loop<less<s32>>("setp.lt.s32"),
    loop<at_most<s32>>("setp.le.s32"),
    loop<greater<s32>>("setp.gt.s32"),
    loop<at_least<s32>>("setp.ge.s32"),
    loop<less<u32>>("setp.lt.u32"),
    loop<at_most<u32>>("setp.le.u32"),
    loop<greater<u32>>("setp.gt.u32"),
    loop<at_least<u32>>("setp.ge.u32"),
    loop<less<s64>>("setp.lt.s64"),
    loop<at_most<s64>>("setp.le.s64"),
    loop<greater<s64>>("setp.gt.s64"),
    loop<at_least<s64>>("setp.ge.s64"),
    loop<less<u64>>("setp.lt.u64"),
    loop<at_most<u64>>("setp.le.u64"),
    loop<greater<u64>>("setp.gt.u64"),
    loop<at_least<u64>>("setp.ge.u64"),
    loop<less<float>>("setp.lt.f32"),
    loop<at_most<float>>("setp.le.f32"),
    loop<greater<float>>("setp.gt.f32"),
    loop<at_least<float>>("setp.ge.f32"),
    loop<less<double>>("setp.lt.f64"),
    loop<at_most<double>>("setp.le.f64"),
    loop<greater<double>>("setp.gt.f64"),
    loop<at_least<double>>("setp.ge.f64"),
    loop<equal<float>>("setp.eq.f32"),
    loop<unequal<float>>("setp.neu.f32"),
    loop<opposite<less<float>>>("setp.geu.f32"),
    loop<opposite<at_most<float>>>("setp.gtu.f32"),
    loop<opposite<greater<float>>>("setp.leu.f32"),
    loop<opposite<at_least<float>>>("setp.ltu.f32"),
    loop<select<u16>>("selp.b16 selp.u16"),
    loop<select<u32>>("selp.b32 selp.u32 selp.s32 selp.f32"),
    loop<select<u64>>("selp.b64 selp.u64 selp.s64 selp.f64"),

    // Floating-point arithmetic
    loop<real_add<float>>("add.f32 add.rn.f32"),
    loop<real_subtract<float>>("sub.f32 sub.rn.f32"),
    loop<real_multiply<float>>("mul.f32 mul.rn.f32"),
    loop<real_fma<float>>("fma.rn.f32 mad.rn.f32"),
    loop<real_divide<float>>("div.rn.f32 div.full.f32"),
    loop<real_add<double>>("add.f64 add.rn.f64"),
    loop<real_subtract<double>>("sub.f64 sub.rn.f64"),
    loop<real_multiply<double>>("mul.f64 mul.rn.f64"),
    loop<real_fma<double>>("fma.rn.f64 mad.rn.f64"),
    loop<real_divide<double>>("div.rn.f64"),
    loop<float_reciprocal>("rcp.rn.f32 rcp.approx.f32"),
    loop<float_root>("sqrt.rn.f32 sqrt.approx.f32"),
    loop<float_negate>("neg.f32"),
    loop<float_absolute>("abs.f32"),
    loop<float_minimum>("min.f32"),
    loop<float_maximum>("max.f32"),
    loop<float_power_of_two>("ex2.approx.f32"),

    // Conversions
    loop<convert<s64, s32>>("cvt.s64.s32"),
    loop<convert<u64, u32>>("cvt.u64.u32"),
    loop<convert<u32, u64>>("cvt.u32.u64"),
    loop<convert<u64, u16>>("cvt.u64.u16"),
    loop<convert<s32, s16>>("cvt.s32.s16"),
    loop<convert<s32, s8>>("cvt.s32.s8"),
    loop<convert<u32, u8>>("cvt.u32.u8"),
    loop<convert<float, s32>>("cvt.rn.f32.s32"),
    loop<convert<float, u32>>("cvt.rn.f32.u32"),
    loop<convert<float, u16>>("cvt.rn.f32.u16"),
    loop<convert<float, s64>>("cvt.rn.f32.s64"),
    loop<convert<float, u64>>("cvt.rn.f32.u64"),
    loop<convert<double, s32>>("cvt.rn.f64.s32"),
    loop<convert<double, float>>("cvt.f64.f32"),
    loop<convert<float, double>>("cvt.rn.f32.f64"),
    loop<truncate>("cvt.rzi.s32.f32"),
    loop<widen_half>("cvt.f32.f16"),
    loop<narrow_to_half>("cvt.rn.f16.f32"),
    loop<narrow_to_halves>("cvt.rn.f16x2.f32"),
    loop<widen_bfloat16>("cvt.f32.bf16"),
    loop<narrow_to_bfloat16>("cvt.rn.bf16.f32"),
};

}  // namespace
}  // namespace vectorized

const std::vector<VectorizedLoop>& vectorized_loops() {
  // It is never destroyed, since kernels still run after the program's static destructors.
  static const auto& all = *new std::vector<VectorizedLoop>(std::begin(vectorized::loops), std::end(vectorized::loops));
  return all;
}

bool has_avx2() {
#ifdef __x86_64__
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

}  // namespace shakedown::sim::scalar
