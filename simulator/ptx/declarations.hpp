// Reads the declarations of registers, parameters and variables.
#pragma once

#include "ptx/syntax.hpp"
#include "ptx/tokens.hpp"

namespace shakedown::sim::ptx {

// From ".global .align 4 .f32", a variable with no name whose size is that of one element.
struct Declaration {
  Variable element;
  bool is_floating = false;
};
Declaration read_declaration(Tokens& tokens);

// What follows: a name, its dimensions, and its initial value.
Variable read_variable(Tokens& tokens, const Declaration& declaration);

}  // namespace shakedown::sim::ptx
