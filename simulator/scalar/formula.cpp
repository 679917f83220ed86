#include "scalar/formula.hpp"

#include <cstring>

namespace shakedown::sim::scalar {
namespace {

enum class SourceLayout : u32 { absent, mask, words, double_words };
enum class ResultLayout : u32 { mask, unsigned_8, signed_8, unsigned_16, signed_16, words, double_words };

SourceLayout source_layout(Type type) {
  if (type == Type::pred) return SourceLayout::mask;
  return width(type) == 64 ? SourceLayout::double_words : SourceLayout::words;
}

ResultLayout result_layout(Type type) {
  switch (width(type)) {
    case 8: return is_signed(type) ? ResultLayout::signed_8 : ResultLayout::unsigned_8;
    case 16: return is_signed(type) ? ResultLayout::signed_16 : ResultLayout::unsigned_16;
    case 32: return ResultLayout::words;
    case 64: return ResultLayout::double_words;
    default: return ResultLayout::mask;
  }
}

u64 read_lane(const void* source, Mode mode, unsigned position, unsigned lane) {
  switch (static_cast<SourceLayout>(mode.source_layouts >> (2 * position) & 3)) {
    case SourceLayout::mask: return *static_cast<const LaneMask*>(source) >> lane & 1;
    case SourceLayout::words: return static_cast<const u32*>(source)[lane];
    case SourceLayout::double_words: return static_cast<const u64*>(source)[lane];
    default: return 0;
  }
}

template <class Narrow>
void write_words(void* result, const u64* values) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    static_cast<u32*>(result)[lane] = static_cast<u32>(s64{static_cast<Narrow>(values[lane])});
  }
}

void write_lanes(void* result, ResultLayout layout, const u64* values) {
  switch (layout) {
    case ResultLayout::unsigned_8: return write_words<u8>(result, values);
    case ResultLayout::signed_8: return write_words<s8>(result, values);
    case ResultLayout::unsigned_16: return write_words<u16>(result, values);
    case ResultLayout::signed_16: return write_words<s16>(result, values);
    case ResultLayout::words: return write_words<u32>(result, values);
    case ResultLayout::double_words: std::memcpy(result, values, warp_size * sizeof(u64)); return;
    case ResultLayout::mask: break;
  }
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) mask |= static_cast<LaneMask>(values[lane] & 1) << lane;
  *static_cast<LaneMask*>(result) = mask;
}

}  // namespace

[[gnu::noinline]] void run_formula(void* result, const void* a, const void* b, const void* c, const void* d,
                                   LaneContext context, Formula formula) {
  const auto mode = bit_cast<Mode>(context.mode);
  u64 values[warp_size] = {};
  for (LaneMask left = context.lanes; left != 0; left &= left - 1) {
    const unsigned lane = __builtin_ctz(left);
    const Sources sources{read_lane(a, mode, 0, lane), read_lane(b, mode, 1, lane), read_lane(c, mode, 2, lane),
                          read_lane(d, mode, 3, lane)};
    values[lane] = formula(sources, mode);
  }
  write_lanes(result, static_cast<ResultLayout>(mode.result_layout), values);
}

LaneContext with_predicate_result(LaneContext context) {
  auto mode = bit_cast<Mode>(context.mode);
  mode.result_layout = static_cast<u32>(ResultLayout::mask);
  return {context.lanes, bit_cast<u32>(mode)};
}

void Instruction::set_operands(Type result_type, std::initializer_list<Type> source_types) {
  result = result_type;
  for (const Type type : source_types) add_source(type);
}

void Instruction::set_uniform_operands(unsigned count) {
  result = mode.type;
  while (source_count < count) add_source(mode.type);
}

[[gnu::noinline]] void UniformInstruction::decode(Opcode& opcode, Instruction& instruction) const {
  if (opcode.name() != name) return;
  instruction.function = function;
  instruction.mode.type = opcode.require_type(types);
  instruction.set_uniform_operands(source_count);
}

ScalarOperation Instruction::operation() const {
  ScalarOperation made{function, 0, value_type(result), {}, reads_carry, second, writes_carry};
  Mode full = mode;
  full.result_layout = static_cast<u32>(result_layout(result));
  made.sources.reserve(source_count);
  for (unsigned position = 0; position < source_count; ++position) {
    made.sources.push_back(value_type(sources[position]));
    full.source_layouts |= static_cast<u32>(source_layout(sources[position])) << (2 * position);
  }
  made.mode = bit_cast<u32>(full);
  return made;
}

}  // namespace shakedown::sim::scalar
