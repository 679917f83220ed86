// A function as the engine runs it: decoded once, with every name resolved.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/addresses.hpp"
#include "engine/lanes.hpp"

namespace shakedown::sim {

// Stands just before the values of each register.
struct Unset {
  LaneMask lanes = 0;        // those whose value comes from something that was never set
  std::uint32_t origin = 0;  // the number of the load or shuffle that gave it, or 0 for a register never written
};

struct alignas(32) RegisterChunk {
  std::byte bytes[32];
};

struct Operand {
  std::uint32_t offset = sizeof(RegisterChunk);  // of its values. By default it is the first constant, which is zero
  bool is_constant = true;
  std::uint8_t lane_bytes = 4;  // 4 or 8, or 0 for a predicate
};

// What an instruction does to the lanes that execute it.
enum class Flow : std::uint8_t {
  scalar,  // `function` computes the result
  plain,   // `handler` does all
  branch,
  indexed_branch,
  call,
  leave,  // a return, or in a kernel an exit
  exit,
  barrier,
  collective,  // it waits for the lanes in its member mask
  whole_warp,  // it waits for all 32 lanes, and then `handler` does all
};

// How a scalar result inherits unset values.
enum class Inherit : std::uint8_t { from_any, from_all, from_selected, unless_false, unless_true };

enum class Scope : std::uint8_t { block, device, system };

struct MemoryMode {
  Space space = Space::generic;
  std::uint8_t element_bytes = 0;
  bool sign_extends = false;
  bool is_strong = false;  // atomic, volatile, or with a memory order: other threads may use the address at once
  bool is_volatile = false;
  bool releases = false;
  bool compares_and_swaps = false;
  Scope scope = Scope::device;
};

// An address is a register, a displacement, and for a parameter or local variable the depth of the call.
struct AddressOperand {
  Operand base;
  std::int64_t displacement = 0;
  bool is_in_frame = false;
};

struct SourceLine {
  const std::string* file = nullptr;
  unsigned line = 0;
};

// A parameter's place in the memory of a call.
struct Parameter {
  std::size_t offset = 0, size = 0;
};

struct Step;
using Handler = void (*)(const Step&);
using Combine = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c);
struct Function;

struct Instruction {
  Flow flow = Flow::plain;
  Inherit inherit = Inherit::from_any;
  bool is_guarded = false;
  LaneMask guard_flip = 0;  // all lanes if the guard is negated
  std::uint32_t mode = 0;   // the variant, in the terms of the function or handler
  std::uint32_t target = 0;
  LaneFunction function = nullptr;
  Operand guard, result;
  std::array<Operand, 4> sources;

  Handler handler = nullptr;
  std::vector<Operand> outputs, inputs;  // the elements of vector operands
  MemoryMode memory;
  AddressOperand address, source_address;
  Combine combine = nullptr;
  mutable Allocation* last_allocation = nullptr;  // most instructions keep to one
  std::vector<std::uint32_t> targets;
  const Function* callee = nullptr;
  std::vector<Parameter> arguments, results;

  std::uint32_t number = 0;  // from 1, for those that touch memory or other lanes
  std::string_view opcode;
  SourceLine line;
  std::string why_not_simulated;
};

struct Function {
  std::string name;               // demangled
  std::vector<Instruction> code;  // in an order in which lanes meet again if the lowest instruction runs first
  std::vector<RegisterChunk> constants;
  std::size_t register_bytes = 0;
  std::vector<Operand> lasting_registers;  // those that are read before their basic block writes them
  std::size_t local_bytes = 0, parameter_bytes = 0;
  std::vector<Parameter> parameters, results;  // A kernel's parameters are in the launch, and not in its own memory.
  unsigned max_threads = 0;

  std::vector<const Function*> callees;
  std::vector<unsigned> shared_variables;
  bool calls_indirectly = false;
};

struct SharedVariable {
  std::string name;
  std::size_t size = 0, alignment = 1;
};

// What the decoded functions refer to by number.
struct Symbols {
  std::vector<SharedVariable> shared_variables = {{}};  // the first stands for dynamic shared memory
  std::vector<const Function*> functions;               // those whose address is taken
  std::vector<const Instruction*> instructions = {nullptr};
};

}  // namespace shakedown::sim
