// Turns a function's statements into the engine's instructions.
#pragma once

#include "decoder/program.hpp"

namespace shakedown::sim {

void decode(Program& program, Module& module, const ptx::Function& syntax, Function& function);

// The last two steps. Before them, branches go to instructions in source order, and an operand's offset is the number
// of its register.
void order_blocks(std::vector<Instruction>& code);
void allocate_registers(Function& function, std::size_t registers);

// Where each basic block starts, and then the end of the code.
std::vector<std::uint32_t> block_starts(const std::vector<Instruction>& code);

inline std::size_t aligned(std::size_t offset, std::size_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace shakedown::sim
