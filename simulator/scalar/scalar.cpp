#include "scalar/scalar.hpp"

#include "scalar/formula.hpp"
#include "scalar/vectorized.hpp"

namespace shakedown::sim {

std::optional<ScalarOperation> scalar::find_formula(std::string_view text) {
  // Families share names such as `add`, and the types tell them apart.
  for (const auto decode :
       {decode_integer, decode_bitwise, decode_floating, decode_comparison, decode_conversion, decode_video}) {
    Opcode opcode(text);
    Instruction instruction;
    decode(opcode, instruction);
    if (instruction.function != nullptr && opcode.understood()) return instruction.operation();
  }
  return std::nullopt;
}

std::optional<ScalarOperation> find_scalar_instruction(std::string_view opcode) {
  auto operation = scalar::find_formula(opcode);
  if (!operation) return std::nullopt;
  for (const scalar::VectorizedLoop& loop : scalar::vectorized_loops()) {
    if (!scalar::position_in(loop.opcodes, opcode)) continue;
    operation->function = scalar::has_avx2() ? loop.with_avx2 : loop.portable;
    break;
  }
  return operation;
}

}  // namespace shakedown::sim
