// The instructions in which the lanes of a warp work together.
#include <cstdio>

#include "decoder/builder.hpp"
#include "engine/handlers.hpp"

namespace shakedown::sim {
namespace {

// The operands are "result" or "result|predicate", then sources of these widths, and last the member mask.
Instruction& add_collective(Builder& builder, Collective collective, unsigned result_bits,
                            std::initializer_list<unsigned> widths) {
  const std::size_t first = result_bits != 0 ? 1 : 0, operands = first + widths.size() + 1;
  builder.expect_operands(operands, operands);
  std::array<Operand, 4> sources = {builder.source(builder.operand(operands - 1), bits(32))};
  std::size_t count = 0;
  for (const unsigned width : widths) {
    sources[count + 1] = builder.source(builder.operand(first + count), bits(width));
    ++count;
  }
  Instruction& instruction = builder.add(Flow::collective);
  instruction.mode = static_cast<std::uint32_t>(collective);
  instruction.sources = sources;
  if (result_bits == 0) return instruction;
  const std::vector<ptx::Operand> results = elements(builder.operand(0));
  if (results.empty() || results.size() > 2) builder.refuse();
  instruction.result = builder.exact_destination(results[0], result_bits);
  if (results.size() == 2) instruction.outputs = {builder.destination(results[1], 1)};
  return instruction;
}

// The collective whose name is among the suffixes. The names are in the order of the enum, from `first` on.
Collective take_collective(Builder& builder, ptx::Opcode& opcode, Collective first,
                           std::initializer_list<std::string_view> names) {
  auto mode = static_cast<std::uint32_t>(first);
  for (const std::string_view name : names) {
    if (opcode.take(name)) return static_cast<Collective>(mode);
    ++mode;
  }
  builder.refuse();
}

void decode_collective(Builder& builder, ptx::Opcode& opcode) {
  const std::optional<ptx::Type> type = opcode.take_type();
  if (!opcode.take("sync") || !type) builder.refuse();
  if (opcode.name() == "shfl") {
    add_collective(builder, take_collective(builder, opcode, Collective::shuffle_up, {"up", "down", "bfly", "idx"}), 32,
                   {32, 32, 32});
  } else if (opcode.name() == "vote") {
    add_collective(builder, take_collective(builder, opcode, Collective::vote_all, {"all", "any", "uni", "ballot"}),
                   type->bits, {1});
  } else if (opcode.name() == "match") {
    add_collective(builder, take_collective(builder, opcode, Collective::match_any, {"any", "all"}), 32, {type->bits});
  } else {
    const Combine combine = find_atomic(opcode.take_one_of({"add", "min", "max", "and", "or", "xor"}), type->name);
    if (combine == nullptr || type->is_floating()) builder.refuse();
    add_collective(builder, Collective::reduce, 32, {32}).combine = combine;
  }
}

Instruction& add_for_whole_warp(Builder& builder, ptx::Opcode& opcode, Handler handler, unsigned result_bits) {
  if (!opcode.take("sync") || !opcode.take("aligned")) builder.refuse();
  Instruction& instruction = builder.add(Flow::whole_warp);
  instruction.handler = handler;
  for (const ptx::Operand& item : elements(builder.operand(0))) {
    instruction.outputs.push_back(builder.exact_destination(item, result_bits));
  }
  return instruction;
}

void decode_load_matrices(Builder& builder, ptx::Opcode& opcode) {
  const std::string_view count = opcode.take_one_of({"x1", "x2", "x4"});
  if (count.empty() || !opcode.take("m8n8") || !opcode.take("b16")) builder.refuse();
  Instruction& instruction = add_for_whole_warp(builder, opcode, load_matrices, 32);
  if (instruction.outputs.size() != static_cast<std::size_t>(count[1] - '0')) builder.refuse();
  instruction.mode = opcode.take("trans") ? 1 : 0;
  instruction.memory.space = opcode.take_space();
  instruction.memory.element_bytes = 16;
  instruction.address = builder.address(builder.operand(1), instruction.memory.space);
}

MatrixMode::Element take_element(Builder& builder, ptx::Opcode& opcode) {
  const std::optional<ptx::Type> type = opcode.take_type();
  std::uint32_t element = 0;
  for (const std::string_view name : {"f16", "bf16", "tf32", "f32", "f64", "s4", "u4", "s8", "u8", "s32"}) {
    if (type && type->name == name) return static_cast<MatrixMode::Element>(element);
    ++element;
  }
  builder.refuse();
}

void decode_multiply_matrices(Builder& builder, ptx::Opcode& opcode) {
  unsigned rows = 0, depth = 0;
  const std::string shape(opcode.take_starting_with("m"));
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): two digits can't overflow
  if (std::sscanf(shape.c_str(), "m%2un8k%2u", &rows, &depth) != 2 || (rows != 8 && rows != 16) || depth > 64)
    builder.refuse();
  if (!opcode.take("row") || !opcode.take("col")) builder.refuse();
  MatrixMode mode{};
  mode.d = take_element(builder, opcode);
  mode.a = take_element(builder, opcode);
  mode.b = take_element(builder, opcode);
  mode.c = take_element(builder, opcode);
  mode.rows = rows;
  mode.depth = depth;
  mode.saturates = opcode.take("satfinite") ? 1 : 0;

  // The counts of registers also tell m8n8k4 in FP16, whose layout is another.
  const auto register_bits = [](MatrixMode::Element element) { return std::max(element_bits(element), 32U); };
  const auto expect_registers = [&](std::size_t index, MatrixMode::Element element, unsigned count) {
    if (elements(builder.operand(index)).size() * register_bits(element) * warp_size !=
        std::size_t{count} * element_bits(element)) {
      builder.refuse();
    }
  };
  builder.expect_operands(4, 4);
  expect_registers(0, mode.d, rows * 8);
  expect_registers(1, mode.a, rows * depth);
  expect_registers(2, mode.b, depth * 8);
  expect_registers(3, mode.c, rows * 8);
  std::vector<Operand> inputs;
  const ValueType input_type = bits(register_bits(mode.a));  // With FP64, all four matrices are FP64.
  if (register_bits(mode.b) != input_type.width || register_bits(mode.c) != input_type.width) builder.refuse();
  for (const std::size_t index : {1, 2, 3}) {
    for (const ptx::Operand& item : elements(builder.operand(index)))
      inputs.push_back(builder.source(item, input_type));
  }
  Instruction& instruction = add_for_whole_warp(builder, opcode, multiply_matrices, register_bits(mode.d));
  instruction.inputs = inputs;
  std::memcpy(&instruction.mode, &mode, sizeof mode);
}

}  // namespace

bool decode_warp(Builder& builder, ptx::Opcode& opcode) {
  const std::string_view name = opcode.name();
  if (name == "shfl" || name == "vote" || name == "match" || name == "redux") {
    decode_collective(builder, opcode);
  } else if (name == "bar" && opcode.take("warp") && opcode.take("sync")) {
    add_collective(builder, Collective::synchronize, 0, {});
  } else if (name == "activemask" && opcode.take("b32")) {
    builder.add(active_mask).result = builder.destination(builder.operand(0), 32);
  } else if (name == "ldmatrix") {
    decode_load_matrices(builder, opcode);
  } else if (name == "mma") {
    decode_multiply_matrices(builder, opcode);
  } else {
    return false;
  }
  return true;
}

}  // namespace shakedown::sim
