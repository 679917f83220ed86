#include "decoder/decode.hpp"

#include "decoder/builder.hpp"
#include "engine/handlers.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace shakedown::sim {
namespace {

// What isn't simulated becomes an instruction that fails, so a kernel that never reaches it still runs.
void add_failure(Builder& builder, const std::string& what) {
  Instruction& failure = builder.add_unguarded(Flow::plain);
  failure.handler = not_simulated;
  failure.why_not_simulated = what;
}

void decode_statement(Builder& builder) {
  std::vector<Instruction>& code = builder.function().code;
  const std::size_t first = code.size();
  try {
    if (!builder.statement().readable) builder.refuse();
    ptx::Opcode opcode(builder.statement().opcode);
    if (decode_memory(builder, opcode) || decode_control(builder, opcode) || decode_warp(builder, opcode)) {
      if (!opcode.all_taken()) builder.refuse();
    } else {
      decode_scalar(builder);
    }
  } catch (const NotSimulated& missing) {
    code.resize(first);
    add_failure(builder, missing.what());
  }
}

void number_instructions(Function& function, Symbols& symbols) {
  for (Instruction& instruction : function.code) {
    if (instruction.memory.element_bytes == 0 && instruction.flow != Flow::collective) continue;
    instruction.number = static_cast<std::uint32_t>(symbols.instructions.size());
    symbols.instructions.push_back(&instruction);
  }
}

}  // namespace

void decode(Program& program, Module& module, const ptx::Function& syntax, Function& function) {
  function.name = demangled(std::string(syntax.name));
  function.max_threads = syntax.max_threads;
  Builder builder(program, module, syntax, function);
  const ptx::Statement no_statement;
  builder.begin(syntax.statements.empty() ? no_statement : syntax.statements.front());
  if (function.local_bytes + function.parameter_bytes > limits::local_bytes_per_thread) {
    add_failure(builder, "more local memory than a GPU's thread can have");
    function.local_bytes = function.parameter_bytes = 0;
    function.parameters.resize(syntax.is_kernel ? function.parameters.size() : 0);
  }

  std::vector<std::uint32_t> starts;  // of each statement's instructions
  starts.reserve(syntax.statements.size() + 1);
  for (const ptx::Statement& statement : syntax.statements) {
    starts.push_back(static_cast<std::uint32_t>(function.code.size()));
    builder.begin(statement);
    decode_statement(builder);
  }
  starts.push_back(static_cast<std::uint32_t>(function.code.size()));
  builder.add_unguarded(Flow::leave);
  for (Instruction& instruction : function.code) {
    if (instruction.flow == Flow::branch) instruction.target = starts[instruction.target];
    for (std::uint32_t& target : instruction.targets) target = starts[target];
  }

  order_blocks(function.code);
  allocate_registers(function, builder.register_count());
  number_instructions(function, program.symbols());
}

}  // namespace shakedown::sim
