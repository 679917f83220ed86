// The scalar video instructions, on whole words. Operands that select a byte or a half are not simulated.
#include "scalar/formula.hpp"

namespace shakedown::sim::scalar {
namespace video {
namespace {

constexpr std::string_view names = "vadd vsub vabsdiff vmin vmax vshl vshr";
enum Operation : u32 { sum, difference, distance, smaller, larger, shift_left, shift_right };
enum SecondOperation : u32 { nothing, then_add, then_min, then_max };

// The variant holds the operation, and this bit: b is signed, or for a shift, its count is clamped.
constexpr u32 b_option = 8;

s128 first_result(const Sources& in, Mode mode) {
  const bool option = (mode.variant & b_option) != 0;
  const s128 a = integer_in(in.a, mode.source);
  const s128 b = integer_in(in.b, 32, option);
  const u64 count = option && in.b >= 32 ? 32 : in.b % 32;
  switch (mode.variant & ~b_option) {
    case sum: return a + b;
    case difference: return a - b;
    case distance: return a < b ? b - a : a - b;
    case smaller: return a < b ? a : b;
    case larger: return a < b ? b : a;
    case shift_left: return integer_in(static_cast<u64>(a) << count, 34, true);  // intermediate results have 34 bits
    default: return a >> count;
  }
}

u64 compute(const Sources& in, Mode mode) {
  s128 value = first_result(in, mode);
  if (mode.sat) value = saturated(value, mode.type);
  const s128 c = integer_in(in.c, mode.type);
  if (mode.then == then_add) value += c;
  if ((mode.then == then_min && c < value) || (mode.then == then_max && c > value)) value = c;
  return static_cast<u64>(value);
}

}  // namespace
}  // namespace video

void decode_video(Opcode& opcode, Instruction& instruction) {
  using namespace video;
  const auto operation = position_in(names, opcode.name());
  if (!operation) return;
  Mode& mode = instruction.mode;
  const bool shifts = *operation >= shift_left;
  instruction.function = each_lane<compute>;
  mode.type = opcode.require_type("u32 s32");
  mode.source = opcode.require_type("u32 s32");
  const Type b = opcode.require_type(shifts ? "u32" : "u32 s32");
  const bool option = shifts ? opcode.require_any("wrap clamp") == 1 : is_signed(b);
  mode.variant = *operation | (option ? b_option : 0);
  mode.sat = opcode.take("sat");
  instruction.set_operands(mode.type, {mode.source, b});
  if (const auto position = opcode.take_any("add min max")) {
    mode.then = then_add + *position;
    instruction.add_source(mode.type);
  }
}

}  // namespace shakedown::sim::scalar
