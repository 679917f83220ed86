// Reads the operands of instructions, and the numbers in declarations.
#pragma once

#include "ptx/syntax.hpp"
#include "ptx/tokens.hpp"

namespace shakedown::sim::ptx {

Operand read_operand(Tokens& tokens);
std::int64_t read_integer(Tokens& tokens);

// What a constant is as a value of `width` bits.
std::uint64_t bits_of(const Operand& constant, unsigned width, bool is_floating);

}  // namespace shakedown::sim::ptx
