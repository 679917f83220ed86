// Moves, logic, shifts, and the instructions that count, find, extract and rearrange bits.
#include "scalar/formula.hpp"

namespace shakedown::sim::scalar {
namespace bitwise {
namespace {

constexpr u64 not_found = 0xffffffff;

u64 own_bits(u64 word, Mode mode) { return word & low_bits(width(mode.type)); }
u64 shifted_left(u64 word, u64 count) { return count < 64 ? word << count : 0; }
u64 significant_bits(u64 word) { return word == 0 ? 0 : 64 - __builtin_clzll(word); }

// The variant of shf, szext and bmsk says what a count above 31 means.
enum Excess : u32 { wrap, clamp };
u64 limited(u64 count, Mode mode) { return mode.variant == clamp && count >= 32 ? 32 : count % 32; }

u64 move(const Sources& in, Mode) { return in.a; }
u64 both(const Sources& in, Mode) { return in.a & in.b; }
u64 either(const Sources& in, Mode) { return in.a | in.b; }
u64 differing(const Sources& in, Mode) { return in.a ^ in.b; }
u64 invert(const Sources& in, Mode) { return ~in.a; }
u64 is_zero(const Sources& in, Mode mode) { return own_bits(in.a, mode) == 0; }

u64 look_up_truth_table(const Sources& in, Mode) {
  u64 result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if (in.d >> row & 1) result |= (row & 4 ? in.a : ~in.a) & (row & 2 ? in.b : ~in.b) & (row & 1 ? in.c : ~in.c);
  }
  return result;
}

u64 shift_left(const Sources& in, Mode) { return shifted_left(in.a, in.b); }
u64 shift_right(const Sources& in, Mode mode) {
  return static_cast<u64>(integer_in(in.a, mode.type) >> (in.b < 64 ? in.b : 64));
}
u64 funnel_left(const Sources& in, Mode mode) { return (in.b << 32 | in.a) << limited(in.c, mode) >> 32; }
u64 funnel_right(const Sources& in, Mode mode) { return (in.b << 32 | in.a) >> limited(in.c, mode); }

u64 count_ones(const Sources& in, Mode) { return __builtin_popcountll(in.a); }
u64 count_leading_zeros(const Sources& in, Mode mode) { return width(mode.type) - significant_bits(in.a); }

// With a variant of 1, for .shiftamt, it counts from the top.
u64 find_highest(const Sources& in, Mode mode) {
  const s128 value = integer_in(in.a, mode.type);
  const u64 count = significant_bits(static_cast<u64>(value < 0 ? ~value : value));
  if (count == 0) return not_found;
  return mode.variant ? width(mode.type) - count : count - 1;
}

u64 find_nth_set(const Sources& in, Mode) {
  const s64 offset = static_cast<s32>(in.c);
  if (offset == 0) return in.b < 32 && (in.a >> in.b & 1) ? in.b : not_found;
  s64 left = offset < 0 ? -offset : offset;
  for (u64 position = in.b; position < 32; position += offset < 0 ? -1 : 1) {
    if ((in.a >> position & 1) && --left == 0) return position;
  }
  return not_found;
}

u64 reverse(const Sources& in, Mode mode) {
  u64 word = __builtin_bswap64(in.a);
  word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
  word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
  word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
  return word >> (64 - width(mode.type));
}

u64 lowest_field(u64 word, u64 length, Mode mode) {
  if (length == 0) return 0;
  return static_cast<u64>(integer_in(word, length < 64 ? length : 64, is_signed(mode.type)));
}
u64 extract_field(const Sources& in, Mode mode) {
  return lowest_field(shift_right({in.a, in.b & 0xff, 0, 0}, mode), in.c & 0xff, mode);
}
u64 insert_field(const Sources& in, Mode) {
  const u64 field = shifted_left(low_bits(in.d & 0xff), in.c & 0xff);
  return (in.b & ~field) | (shifted_left(in.a, in.c & 0xff) & field);
}
u64 extend_field(const Sources& in, Mode mode) { return lowest_field(in.a, limited(in.b, mode), mode); }
u64 make_mask(const Sources& in, Mode mode) { return low_bits(limited(in.b, mode)) << limited(in.a, mode); }

// Each of prmt's modes stands for four selectors, and the low bits of c choose one.
constexpr std::string_view permute_modes = "f4e b4e rc8 ecl ecr rc16";
constexpr u16 permute_selectors[][4] = {
    {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123}, {0x0000, 0x1111, 0x2222, 0x3333},
    {0x3210, 0x3211, 0x3222, 0x3333}, {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
};

u64 permute(const Sources& in, Mode) {
  u64 result = 0;
  for (unsigned place = 0; place < 4; ++place) {
    const u64 selector = in.c >> (4 * place);
    const u64 byte = (in.b << 32 | in.a) >> (8 * (selector & 7)) & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << (8 * place);
  }
  return result;
}
u64 permute_by_mode(const Sources& in, Mode mode) {
  return permute({in.a, in.b, permute_selectors[mode.variant][in.c & 3], 0}, mode);
}

constexpr std::string_view logical_types = "pred b16 b32 b64";
constexpr UniformInstruction uniform_instructions[] = {
    {"mov", "pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64", 1, each_lane<move>},
    {"and", logical_types, 2, each_lane<both>},
    {"or", logical_types, 2, each_lane<either>},
    {"xor", logical_types, 2, each_lane<differing>},
    {"not", logical_types, 1, each_lane<invert>},
    {"cnot", "b16 b32 b64", 1, each_lane<is_zero>},
    {"lop3", "b32", 4, each_lane<look_up_truth_table>},
    {"shl", "b16 b32 b64", 1, each_lane<shift_left>},
    {"shr", "b16 b32 b64 u16 u32 u64 s16 s32 s64", 1, each_lane<shift_right>},
    {"shf", "b32", 3, each_lane<funnel_right>},
    {"popc", "b32 b64", 1, each_lane<count_ones>},
    {"clz", "b32 b64", 1, each_lane<count_leading_zeros>},
    {"bfind", "u32 u64 s32 s64", 1, each_lane<find_highest>},
    {"fns", "b32", 3, each_lane<find_nth_set>},
    {"brev", "b32 b64", 1, each_lane<reverse>},
    {"bfe", "u32 u64 s32 s64", 1, each_lane<extract_field>},
    {"bfi", "b32 b64", 2, each_lane<insert_field>},
    {"szext", "u32 s32", 2, each_lane<extend_field>},
    {"bmsk", "b32", 2, each_lane<make_mask>},
    {"prmt", "b32", 3, each_lane<permute>},
};

}  // namespace
}  // namespace bitwise

void decode_bitwise(Opcode& opcode, Instruction& instruction) {
  using namespace bitwise;
  for (const UniformInstruction& row : uniform_instructions) row.decode(opcode, instruction);

  // Counts and positions have 32 bits, whatever the type is.
  if (opcode.is("shl shr bfe bfi")) instruction.add_source(Type::u32);
  if (opcode.is("bfe bfi")) instruction.add_source(Type::u32);
  if (opcode.is("popc clz bfind")) instruction.result = Type::u32;

  if (opcode.is("shf szext bmsk")) instruction.mode.variant = opcode.require_any("wrap clamp");
  if (opcode.is("shf") && opcode.require_any("l r") == 0) instruction.function = each_lane<funnel_left>;
  if (opcode.is("bfind")) instruction.mode.variant = opcode.take("shiftamt");
  if (!opcode.is("prmt")) return;
  if (const auto position = opcode.take_any(permute_modes)) {
    instruction.function = each_lane<permute_by_mode>;
    instruction.mode.variant = *position;
  }
}

}  // namespace shakedown::sim::scalar
