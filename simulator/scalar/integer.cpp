// Integer arithmetic.
#include "scalar/formula.hpp"

namespace shakedown::sim::scalar {
namespace integer {
namespace {

constexpr std::string_view any_integer = "u16 u32 u64 s16 s32 s64";
enum ProductPart : u32 { low, high, wide };

// The signed and the unsigned type with the same bits wrap alike, and the carry is the unsigned one's.
s128 unsigned_in(u64 word, Mode mode) { return integer_in(word, width(mode.type), false); }
u64 carry_of(s128 sum, Mode mode) { return static_cast<u64>(sum >> width(mode.type)) & 1; }
u64 finish(s128 value, Mode mode) { return static_cast<u64>(mode.sat ? saturated(value, mode.type) : value); }

// The last source of add, sub and mad is the carry, which is 0 where the instruction doesn't read it.
u64 add(const Sources& in, Mode mode) {
  return finish(integer_in(in.a, mode.type) + integer_in(in.b, mode.type) + in.c, mode);
}
u64 add_carry(const Sources& in, Mode mode) {
  return carry_of(unsigned_in(in.a, mode) + unsigned_in(in.b, mode) + in.c, mode);
}
u64 subtract(const Sources& in, Mode mode) {
  return finish(integer_in(in.a, mode.type) - integer_in(in.b, mode.type) - in.c, mode);
}
u64 subtract_borrow(const Sources& in, Mode mode) {
  return carry_of(unsigned_in(in.a, mode) - unsigned_in(in.b, mode) - in.c, mode);
}

u64 product(const Sources& in, Mode mode) {
  const u128 whole = static_cast<u128>(integer_in(in.a, mode.type)) * static_cast<u128>(integer_in(in.b, mode.type));
  return static_cast<u64>(mode.variant == high ? whole >> width(mode.type) : whole);
}
u64 multiply_add(const Sources& in, Mode mode) {
  if (mode.sat) return add({product(in, mode), in.c, 0, 0}, mode);
  return product(in, mode) + in.c + in.d;
}
u64 multiply_add_carry(const Sources& in, Mode mode) { return add_carry({product(in, mode), in.c, in.d, 0}, mode); }

u64 multiply_add_24(const Sources& in, Mode mode) {
  const s128 whole = integer_in(in.a, 24, is_signed(mode.type)) * integer_in(in.b, 24, is_signed(mode.type));
  return add({static_cast<u64>(mode.variant == high ? whole >> 16 : whole), in.c, 0, 0}, mode);
}

// PTX leaves division by zero to the machine. A GPU sets every bit.
u64 divide(const Sources& in, Mode mode) {
  const s128 divisor = integer_in(in.b, mode.type);
  return static_cast<u64>(divisor == 0 ? -1 : integer_in(in.a, mode.type) / divisor);
}
u64 remainder(const Sources& in, Mode mode) {
  const s128 divisor = integer_in(in.b, mode.type);
  return static_cast<u64>(divisor == 0 ? -1 : integer_in(in.a, mode.type) % divisor);
}

bool is_less(const Sources& in, Mode mode) { return integer_in(in.a, mode.type) < integer_in(in.b, mode.type); }
u64 minimum(const Sources& in, Mode mode) { return is_less(in, mode) ? in.a : in.b; }
u64 maximum(const Sources& in, Mode mode) { return is_less(in, mode) ? in.b : in.a; }
u64 add_distance(const Sources& in, Mode mode) { return maximum(in, mode) - minimum(in, mode) + in.c; }
u64 negate(const Sources& in, Mode) { return -in.a; }
u64 absolute(const Sources& in, Mode mode) { return integer_in(in.a, mode.type) < 0 ? -in.a : in.a; }

// dp4a and dp2a. The variant is the first byte of b that takes part.
template <unsigned count>
u64 dot_product(const Sources& in, Mode mode) {
  constexpr unsigned bits = 32 / count;
  s128 sum = in.c;
  for (unsigned i = 0; i < count; ++i) {
    sum += integer_in(in.a >> (bits * i), bits, is_signed(mode.type)) *
           integer_in(in.b >> (8 * (mode.variant + i)), 8, is_signed(mode.source));
  }
  return static_cast<u64>(sum);
}

void decode_carry(Opcode& opcode, Instruction& instruction, LaneFunction carry) {
  instruction.reads_carry = opcode.name().back() == 'c';
  instruction.writes_carry = opcode.take("cc");
  if (instruction.reads_carry) instruction.add_source(Type::pred);
  if (instruction.writes_carry) instruction.second = carry;
  if (instruction.reads_carry || instruction.writes_carry) {
    opcode.require(width(instruction.mode.type) >= 32 && instruction.mode.variant != wide && !instruction.mode.sat);
  }
}

void decode_sum(Opcode& opcode, Instruction& instruction, LaneFunction function, LaneFunction carry) {
  instruction.function = function;
  instruction.mode.type = opcode.require_type(any_integer);
  instruction.mode.sat = instruction.mode.type == Type::s32 && opcode.take("sat");
  instruction.set_uniform_operands(2);
  decode_carry(opcode, instruction, carry);
}

Type widened(Type type) {
  if (is_signed(type)) return type == Type::s16 ? Type::s32 : Type::s64;
  return type == Type::u16 ? Type::u32 : Type::u64;
}

void decode_product(Opcode& opcode, Instruction& instruction, bool of_24_bits) {
  Mode& mode = instruction.mode;
  instruction.function = of_24_bits ? each_lane<multiply_add_24> : each_lane<multiply_add>;
  mode.type = opcode.require_type(of_24_bits ? "u32 s32" : any_integer);
  mode.variant = opcode.require_any(of_24_bits || width(mode.type) == 64 ? "lo hi" : "lo hi wide");
  instruction.set_operands(mode.variant == wide ? widened(mode.type) : mode.type, {mode.type, mode.type});
  if (opcode.name().substr(0, 3) == "mul") return;
  instruction.add_source(instruction.result);
  mode.sat = mode.type == Type::s32 && mode.variant == high && opcode.take("sat");
  if (!of_24_bits) decode_carry(opcode, instruction, each_predicate<multiply_add_carry>);
}

void decode_dot_product(Opcode& opcode, Instruction& instruction) {
  Mode& mode = instruction.mode;
  const bool of_two = opcode.name() == "dp2a";
  instruction.function = of_two ? each_lane<dot_product<2>> : each_lane<dot_product<4>>;
  if (of_two) mode.variant = 2 * opcode.require_any("lo hi");
  mode.type = opcode.require_type("u32 s32");
  mode.source = opcode.require_type("u32 s32");
  const Type sum = is_signed(mode.type) || is_signed(mode.source) ? Type::s32 : Type::u32;
  instruction.set_operands(sum, {mode.type, mode.source, sum});
}

constexpr UniformInstruction uniform_instructions[] = {
    {"div", any_integer, 2, each_lane<divide>},       {"rem", any_integer, 2, each_lane<remainder>},
    {"min", any_integer, 2, each_lane<minimum>},      {"max", any_integer, 2, each_lane<maximum>},
    {"sad", any_integer, 3, each_lane<add_distance>}, {"neg", "s16 s32 s64", 1, each_lane<negate>},
    {"abs", "s16 s32 s64", 1, each_lane<absolute>},
};

}  // namespace
}  // namespace integer

void decode_integer(Opcode& opcode, Instruction& instruction) {
  using namespace integer;
  if (opcode.is("add addc")) return decode_sum(opcode, instruction, each_lane<add>, each_predicate<add_carry>);
  if (opcode.is("sub subc")) {
    return decode_sum(opcode, instruction, each_lane<subtract>, each_predicate<subtract_borrow>);
  }
  if (opcode.is("mul mad madc")) return decode_product(opcode, instruction, false);
  if (opcode.is("mul24 mad24")) return decode_product(opcode, instruction, true);
  if (opcode.is("dp4a dp2a")) return decode_dot_product(opcode, instruction);
  for (const UniformInstruction& row : uniform_instructions) row.decode(opcode, instruction);
}

}  // namespace shakedown::sim::scalar
