// Comparisons, tests and selection.
#include <cmath>

#include "scalar/formula.hpp"

namespace shakedown::sim::scalar {
namespace comparison {
namespace {

// Two values stand in exactly one of these relations. A comparison is the set of those for which it holds.
enum Relation : u32 { less = 1, equal = 2, greater = 4, unordered = 8 };

// In the order of their sets, from 1.
constexpr std::string_view ordered_comparisons = "lt eq le gt ne ge";
constexpr std::string_view floating_comparisons = "lt eq le gt ne ge num nan ltu equ leu gtu neu geu";

enum Combination : u32 { alone, with_and, with_or, with_xor };

template <class Number>
Relation relation_of(Number a, Number b) {
  if (a < b) return less;
  if (a > b) return greater;
  return a == b ? equal : unordered;
}

double operand(u64 word, Type type, Mode mode) { return real_in(mode.ftz ? flushed(word, type) : word, type); }

// With a shift of 16, it compares the upper halves of two pairs.
[[gnu::noinline]] bool holds(const Sources& in, Mode mode, unsigned shift) {
  const Type type = element_of(mode.source);
  const Relation relation = is_floating(type)
                                ? relation_of(operand(in.a >> shift, type, mode), operand(in.b >> shift, type, mode))
                                : relation_of(integer_in(in.a, type), integer_in(in.b, type));
  return (mode.variant & relation) != 0;
}

u64 combine(u64 outcome, const Sources& in, Mode mode) {
  switch (mode.then) {
    case with_and: return outcome & in.c;
    case with_or: return outcome | in.c;
    case with_xor: return outcome ^ in.c;
    default: return outcome;
  }
}

u64 first_predicate(const Sources& in, Mode mode) { return combine(holds(in, mode, 0), in, mode); }

u64 second_predicate(const Sources& in, Mode mode) {
  return combine(is_pair(mode.source) ? holds(in, mode, 16) : !holds(in, mode, 0), in, mode);
}

u64 set(const Sources& in, Mode mode) {
  const u64 truth = is_floating(mode.type) ? encode_real(1, element_of(mode.type), Rounding::nearest_even) : ~u64{0};
  const u64 first = first_predicate(in, mode) * truth;
  return is_pair(mode.source) ? (first & 0xffff) | second_predicate(in, mode) * truth << 16 : first;
}

u64 select_by_predicate(const Sources& in, Mode) { return in.c ? in.a : in.b; }

u64 select_by_sign(const Sources& in, Mode mode) {
  const bool first = mode.source == Type::s32 ? static_cast<s32>(in.c) >= 0 : operand(in.c, Type::f32, mode) >= 0;
  return first ? in.a : in.b;
}

constexpr std::string_view properties = "finite infinite number notanumber normal subnormal";
enum Property : u32 { is_finite, is_infinite, is_number, is_not_a_number, is_normal, is_subnormal };

u64 test_property(const Sources& in, Mode mode) {
  const double value = real_in(in.a, mode.source);
  const bool subnormal = flushed(in.a, mode.source) != in.a;
  switch (mode.variant) {
    case is_finite: return std::isfinite(value);
    case is_infinite: return std::isinf(value);
    case is_number: return !std::isnan(value);
    case is_not_a_number: return std::isnan(value);
    case is_normal: return std::isfinite(value) && !subnormal;  // PTX counts zero as normal
    default: return subnormal;
  }
}

u32 take_comparison(Opcode& opcode, Type type) {
  if (is_floating(type)) return 1 + opcode.require_any(floating_comparisons);
  const ValueType::Kind kind = value_type(type).kind;
  if (kind == ValueType::bits) return opcode.require_any("eq ne") == 0 ? equal : less | greater;
  if (kind == ValueType::unsigned_integer) {
    constexpr u32 sets[] = {less, less | equal, greater, greater | equal};
    if (const auto position = opcode.take_any("lo ls hi hs")) return sets[*position];
  }
  return 1 + opcode.require_any(ordered_comparisons);
}

void decode_compare(Opcode& opcode, Instruction& instruction, Type result) {
  Mode& mode = instruction.mode;
  mode.type = result;
  mode.source = opcode.require_type("b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64");
  mode.variant = take_comparison(opcode, mode.source);
  mode.ftz = (mode.source == Type::f32 || element_of(mode.source) == Type::f16) && opcode.take("ftz");
  instruction.set_operands(result, {mode.source, mode.source});
  if (const auto position = opcode.take_any("and or xor")) {
    mode.then = with_and + *position;
    instruction.add_source(Type::pred);
  }
}

constexpr std::string_view selectable_types = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";

}  // namespace
}  // namespace comparison

void decode_comparison(Opcode& opcode, Instruction& instruction) {
  using namespace comparison;
  Mode& mode = instruction.mode;
  if (opcode.is("setp")) {
    instruction.function = each_lane<first_predicate>;
    instruction.second = each_lane<second_predicate>;
    decode_compare(opcode, instruction, Type::pred);
  } else if (opcode.is("set")) {
    instruction.function = each_lane<set>;
    decode_compare(opcode, instruction, opcode.require_type("u16 s16 u32 s32 f16 f16x2 bf16 bf16x2 f32"));
    const bool into_word = mode.type == Type::u32 || mode.type == Type::s32;
    if (is_pair(mode.type) || is_pair(mode.source)) opcode.require(into_word || mode.type == mode.source);
  } else if (opcode.is("selp")) {
    instruction.function = each_lane<select_by_predicate>;
    mode.type = opcode.require_type(selectable_types);
    instruction.set_operands(mode.type, {mode.type, mode.type, Type::pred});
  } else if (opcode.is("slct")) {
    instruction.function = each_lane<select_by_sign>;
    mode.type = opcode.require_type(selectable_types);
    mode.source = opcode.require_type("s32 f32");
    mode.ftz = mode.source == Type::f32 && opcode.take("ftz");
    instruction.set_operands(mode.type, {mode.type, mode.type, mode.source});
  } else if (opcode.is("testp")) {
    instruction.function = each_lane<test_property>;
    mode.source = opcode.require_type("f32 f64");
    mode.variant = opcode.require_any(properties);
    instruction.set_operands(Type::pred, {mode.source});
  }
}

}  // namespace shakedown::sim::scalar
