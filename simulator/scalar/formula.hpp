// The general way to run an instruction: a formula gives one lane's result, and one shared loop calls it for each lane.
// Every instruction has a formula. The common ones also have a faster loop, in vectorized.cpp.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "scalar/float_formats.hpp"
#include "scalar/opcode.hpp"
#include "scalar/scalar.hpp"
#include "scalar/types.hpp"

namespace shakedown::sim::scalar {

// What an opcode's suffixes say. It travels as LaneContext::mode.
struct Mode {
  Type type : 5;    // the first that the opcode names
  Type source : 5;  // the second
  Rounding rounding : 2;
  u32 variant : 4;  // each formula's own, such as which comparison
  u32 then : 2;     // a second operation, such as setp's .and, or 0
  u32 ftz : 1;
  u32 sat : 1;
  u32 relu : 1;
  u32 result_layout : 3;  // these two are for the shared loop
  u32 source_layouts : 8;
};

// A source that the instruction doesn't have is 0. The bits above a source's own are arbitrary.
struct Sources {
  u64 a, b, c, d;
};

// The loop cuts the result to its type.
using Formula = u64 (*)(const Sources&, Mode);

void run_formula(void* result, const void* a, const void* b, const void* c, const void* d, LaneContext context,
                 Formula formula);

template <Formula formula>
void each_lane(void* result, const void* a, const void* b, const void* c, const void* d, LaneContext context) {
  run_formula(result, a, b, c, d, context, formula);
}

// An instruction while it is being decoded.
struct Instruction {
  LaneFunction function = nullptr;
  LaneFunction second = nullptr;
  Mode mode{};
  Type result = Type::b32;
  Type sources[4] = {};
  unsigned source_count = 0;
  bool reads_carry = false;
  bool writes_carry = false;

  void set_operands(Type result_type, std::initializer_list<Type> source_types);

  // The result and `count` sources all have the mode's type.
  void set_uniform_operands(unsigned count);

  void add_source(Type type) { sources[source_count++] = type; }
  ScalarOperation operation() const;
};

// A row of a table of instructions whose only suffix is the type of all their operands.
struct UniformInstruction {
  std::string_view name;
  std::string_view types;
  unsigned source_count;
  LaneFunction function;

  // It does nothing for an opcode with another name.
  void decode(Opcode& opcode, Instruction& instruction) const;
};

// For a `second` function, whose result is a predicate whatever the instruction's own result is.
LaneContext with_predicate_result(LaneContext context);

template <Formula formula>
void each_predicate(void* result, const void* a, const void* b, const void* c, const void* d, LaneContext context) {
  run_formula(result, a, b, c, d, with_predicate_result(context), formula);
}

// Each family of instructions leaves `function` null for a name that is not its own.
void decode_integer(Opcode& opcode, Instruction& instruction);
void decode_bitwise(Opcode& opcode, Instruction& instruction);
void decode_floating(Opcode& opcode, Instruction& instruction);
void decode_comparison(Opcode& opcode, Instruction& instruction);
void decode_conversion(Opcode& opcode, Instruction& instruction);
void decode_video(Opcode& opcode, Instruction& instruction);

// As find_scalar_instruction, but never with a vectorized loop.
std::optional<ScalarOperation> find_formula(std::string_view text);

}  // namespace shakedown::sim::scalar
