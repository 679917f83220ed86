// cvt. The mode's type is the result's.
#include <cmath>

#include "scalar/formula.hpp"

namespace shakedown::sim::scalar {
namespace conversion {
namespace {

enum Option : u32 { to_whole_number = 1, stays_finite = 2 };

// On the way to half precision, a GPU ignores .ftz.
double source_value(u64 word, Mode mode) {
  const bool flushes = mode.ftz && mode.source == Type::f32 && mode.type != Type::f16;
  return real_in(flushes ? flushed(word, Type::f32) : word, mode.source);
}

double whole_number(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::toward_zero: return std::trunc(value);
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

u64 integer_to_integer(const Sources& in, Mode mode) {
  const s128 value = integer_in(in.a, mode.source);
  return static_cast<u64>(mode.sat ? saturated(value, mode.type) : value);
}

u64 integer_to_real(const Sources& in, Mode mode) {
  const s128 value = integer_in(in.a, mode.source);
  return encode_integer(mode.sat ? value > 0 : value, mode.type, mode.rounding);
}

u64 real_to_integer(const Sources& in, Mode mode) {
  const double value = source_value(in.a, mode);
  if (std::isnan(value)) return mode.source == Type::f64 || width(mode.type) == 64 ? 1ULL << (width(mode.type) - 1) : 0;
  const double bounded = std::fmax(-0x1p64, std::fmin(value, 0x1p64));
  return static_cast<u64>(saturated(static_cast<s128>(whole_number(bounded, mode.rounding)), mode.type));
}

// To and from double precision, a NaN keeps its sign and the top of its payload.
u64 converted_nan(u64 word, Mode mode) {
  const Type type = element_of(mode.type);
  if (mode.source == Type::bf16 && type == Type::f32) return word << 16;
  if (mode.source != Type::f64 && type != Type::f64) return encode_real(NAN, type, mode.rounding);
  if (mode.source == Type::f32 && mode.ftz) word = float_nan;

  const auto fraction_bits = [](Type of) { return __builtin_ctzll(encode_real(HUGE_VAL, of, Rounding::up)); };
  const u64 sign = word >> (width(mode.source) - 1) & 1;
  const u64 payload = word << (64 - fraction_bits(mode.source)) | u64{1} << 63;
  return encode_real(sign ? -HUGE_VAL : HUGE_VAL, type, mode.rounding) | payload >> (64 - fraction_bits(type));
}

u64 real_to_real(const Sources& in, Mode mode) {
  const Type type = element_of(mode.type);
  double value = source_value(in.a, mode);
  if (mode.sat) value = clamped_to_unit(value);
  if (mode.relu) value = rectified(value);
  if (std::isnan(value)) return converted_nan(in.a, mode);
  if (mode.variant & to_whole_number) value = whole_number(value, mode.rounding);
  if (mode.ftz && type == Type::f32) return encode_flushing(value, type, mode.rounding);
  const u64 word = encode_real(value, type, mode.rounding);
  if ((mode.variant & stays_finite) && std::isinf(real_in(word, type))) {
    return encode_real(std::copysign(0x1p1000, value), type, Rounding::toward_zero);
  }
  return word;
}

u64 reals_to_pair(const Sources& in, Mode mode) {
  return real_to_real(in, mode) << 16 | real_to_real({in.b, 0, 0, 0}, mode);
}

// tf32 is a float whose last 13 bits are zero. .rna rounds a tie away from zero, and only cuts a NaN short.
u64 to_tf32(const Sources& in, Mode mode) {
  constexpr u64 last_place = 1 << 13;
  const auto is_finite = [](u64 word) { return std::isfinite(real_in(word, Type::f32)); };
  const u64 word = (is_finite(in.a) ? in.a + last_place / 2 : in.a) & -last_place;
  return (mode.variant & stays_finite) && !is_finite(word) ? word - last_place : word;
}

// The variant is the position in this list.
constexpr std::string_view packed_types = "u2 s2 u4 s4 u8 s8 u16 s16";

u64 pack(const Sources& in, Mode mode) {
  const unsigned bits = 2U << (mode.variant / 2);
  const auto field = [&](u64 word) {
    return static_cast<u64>(saturated(static_cast<s32>(word), bits, mode.variant % 2 == 1)) & low_bits(bits);
  };
  return (in.c << bits | field(in.a)) << bits | field(in.b);
}

void decode_pack(Opcode& opcode, Instruction& instruction) {
  instruction.function = each_lane<pack>;
  opcode.require(opcode.take("sat"));
  instruction.mode.variant = opcode.require_any(packed_types);
  const Type source = opcode.require_type("s32");
  instruction.set_operands(Type::u32, {source, source});
  const bool fills_the_word = instruction.mode.variant >= position_in(packed_types, "u16");
  if (!fills_the_word) instruction.add_source(opcode.require_type("b32"));
}

constexpr std::string_view real_roundings = "rn rz rm rp";
constexpr std::string_view whole_roundings = "rni rzi rmi rpi";

void decode_between_reals(Opcode& opcode, Instruction& instruction) {
  Mode& mode = instruction.mode;
  instruction.function = each_lane<real_to_real>;
  const bool narrows = width(element_of(mode.type)) < width(mode.source);
  if (mode.type == Type::tf32) {
    instruction.function = each_lane<to_tf32>;
    opcode.require(mode.source == Type::f32 && opcode.take("rna"));
  } else if (narrows) {
    mode.rounding = static_cast<Rounding>(opcode.require_any(real_roundings));
  } else if (mode.type != mode.source) {
    mode.rounding = static_cast<Rounding>(opcode.take_any(real_roundings).value_or(0));
  } else if (const auto rounding = opcode.take_any(whole_roundings)) {
    mode.rounding = static_cast<Rounding>(*rounding);
    mode.variant = to_whole_number;
  }
  if (mode.source == Type::f32 && (narrows || mode.type == Type::tf32)) {
    mode.relu = narrows && opcode.take("relu");
    if (opcode.take("satfinite")) mode.variant = stays_finite;
  }
  if (is_pair(mode.type)) {
    instruction.function = each_lane<reals_to_pair>;
    instruction.add_source(Type::f32);
    opcode.require(mode.source == Type::f32);
  }
}

}  // namespace
}  // namespace conversion

void decode_conversion(Opcode& opcode, Instruction& instruction) {
  using namespace conversion;
  if (!opcode.is("cvt")) return;
  if (opcode.take("pack")) return decode_pack(opcode, instruction);

  Mode& mode = instruction.mode;
  mode.type = opcode.require_type("u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64 f16x2 bf16x2 tf32");
  mode.source = opcode.require_type("u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64");
  mode.sat = opcode.take("sat");
  mode.ftz = (mode.type == Type::f32 || mode.source == Type::f32) && opcode.take("ftz");
  instruction.set_operands(mode.type, {mode.source});
  if (is_floating(mode.type) && is_floating(mode.source)) {
    decode_between_reals(opcode, instruction);
  } else if (is_floating(mode.type)) {
    instruction.function = each_lane<integer_to_real>;
    mode.rounding = static_cast<Rounding>(opcode.require_any(real_roundings));
    opcode.require(!is_pair(mode.type) && mode.type != Type::tf32);
  } else if (is_floating(mode.source)) {
    instruction.function = each_lane<real_to_integer>;
    mode.rounding = static_cast<Rounding>(opcode.require_any(whole_roundings));
  } else {
    instruction.function = each_lane<integer_to_integer>;
  }
}

}  // namespace shakedown::sim::scalar
