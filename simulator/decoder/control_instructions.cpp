// Branches, calls and barriers.
#include "decoder/builder.hpp"
#include "engine/handlers.hpp"
#include "support/text.hpp"

namespace shakedown::sim {
namespace {

std::vector<Parameter> parameters_in(const Builder& builder, const ptx::Operand& list) {
  std::vector<Parameter> parameters;
  parameters.reserve(list.items.size());
  for (const ptx::Operand& item : list.items) parameters.push_back(builder.parameter(item));
  return parameters;
}

void add_parameter_access(Builder& builder, Handler handler, Parameter parameter, Operand value) {
  const Operand zero = builder.constant(0, 64);
  Instruction& access = builder.add(handler);
  access.memory.space = Space::local;
  access.memory.element_bytes = value.lane_bytes;
  access.address = {zero, static_cast<std::int64_t>(local_address(1) + parameter.offset), true};
  (handler == load ? access.outputs : access.inputs) = {value};
}

void add_math_call(Builder& builder, const ScalarOperation& operation, const std::vector<Parameter>& arguments,
                   const std::vector<Parameter>& results) {
  if (arguments.size() != operation.sources.size()) builder.refuse();
  std::vector<Operand> sources;
  sources.reserve(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    add_parameter_access(builder, load, arguments[i],
                         sources.emplace_back(builder.temporary(operation.sources[i].width)));
  }
  const Operand result = builder.add_scalar(operation, builder.temporary(operation.result.width), sources).result;
  for (const Parameter place : results) add_parameter_access(builder, store, place, result);
}

// call (results), function, (arguments), prototype. Only the function must be there.
void decode_call(Builder& builder) {
  const std::vector<ptx::Operand>& operands = builder.statement().operands;
  const std::size_t at = builder.operand(0).kind == ptx::Operand::list ? 1 : 0;
  const ptx::Operand& target = builder.operand(at);
  const std::vector<Parameter> results = parameters_in(builder, operands[0]);
  const std::vector<Parameter> arguments = parameters_in(builder, at + 1 < operands.size() ? operands[at + 1] : target);
  const auto add_call = [&](Flow flow) -> Instruction& {
    Instruction& call = builder.add(flow);
    call.arguments = arguments;
    call.results = results;
    return call;
  };

  if (builder.is_register(target.symbol)) {
    const Operand pointer = builder.source(target, bits(64));
    add_call(Flow::call).sources[0] = pointer;
    builder.function().calls_indirectly = true;
  } else if (const Handler handler = find_system_call(target.symbol)) {
    add_call(Flow::plain).handler = handler;
  } else if (const std::optional<ScalarOperation> operation = find_math_function(target.symbol)) {
    add_math_call(builder, *operation, arguments, results);
  } else if (const Function* const callee = builder.program().function(builder.module(), target.symbol)) {
    add_call(Flow::call).callee = callee;
    builder.function().callees.push_back(callee);
  } else {
    throw NotSimulated("the function " + demangled(std::string(target.symbol)));
  }
}

void decode_indexed_branch(Builder& builder, ptx::Opcode& opcode) {
  if (!opcode.take("idx")) builder.refuse();
  const Operand index = builder.source(builder.operand(0), bits(32));
  Instruction& branch = builder.add(Flow::indexed_branch);
  branch.sources[0] = index;
  for (const std::string_view target : builder.label(builder.operand(1).symbol).targets) {
    branch.targets.push_back(static_cast<std::uint32_t>(builder.label(target).statement));
  }
}

std::uint32_t take_barrier_action(Builder& builder, ptx::Opcode& opcode) {
  const std::string_view action = opcode.take_one_of({"sync", "arrive", "red"});
  if (action == "sync") return BarrierMode::wait;
  if (action == "arrive") return BarrierMode::arrive;
  if (action == "red" && opcode.take("popc") && opcode.take("u32")) return BarrierMode::count;
  if (action != "red" || !opcode.take("pred")) builder.refuse();
  return opcode.take_one_of({"and", "or"}) == "and" ? BarrierMode::all : BarrierMode::any;
}

// bar.red result, number, threads, predicate. The threads are optional, and only a reduction has the outer two.
void decode_barrier(Builder& builder, ptx::Opcode& opcode) {
  opcode.take("cta");
  const bool is_aligned = opcode.take("aligned") || opcode.name() == "bar";
  const std::uint32_t action = take_barrier_action(builder, opcode);
  const std::size_t outer = action >= BarrierMode::count ? 1 : 0;
  builder.expect_operands(1 + 2 * outer, 2 + 2 * outer);
  const std::vector<ptx::Operand>& operands = builder.statement().operands;
  const Operand number = builder.source(operands[outer], bits(32));
  const Operand threads = operands.size() == 2 + 2 * outer ? builder.source(operands[outer + 1], bits(32)) : Operand();
  const Operand predicate = outer != 0 ? builder.source(operands.back(), bits(1)) : Operand();
  Instruction& barrier = builder.add(Flow::barrier);
  barrier.mode = action | (is_aligned ? std::uint32_t{BarrierMode::aligned} : 0);
  barrier.sources = {number, threads, predicate};
  if (outer != 0) barrier.result = builder.destination(operands[0], action == BarrierMode::count ? 32 : 1);
}

}  // namespace

bool decode_control(Builder& builder, ptx::Opcode& opcode) {
  const std::string_view name = opcode.name();
  if (name == "bra" || name == "brx" || name == "call" || name == "ret") opcode.take("uni");
  if (name == "bra") {
    const std::size_t target = builder.label(builder.operand(0).symbol).statement;
    builder.add(Flow::branch).target = static_cast<std::uint32_t>(target);
  } else if (name == "brx") {
    decode_indexed_branch(builder, opcode);
  } else if (name == "call") {
    decode_call(builder);
  } else if (name == "ret" || name == "exit") {
    builder.add(name == "ret" ? Flow::leave : Flow::exit);
  } else if (name == "trap" || name == "brkpt") {
    builder.add(trap);
  } else if (name == "nanosleep" && opcode.take("u32")) {
    const Operand nanoseconds = builder.source(builder.operand(0), bits(32));
    builder.add(sleep).sources[0] = nanoseconds;
  } else if (name == "barrier" || (name == "bar" && builder.statement().opcode != "bar.warp.sync")) {
    decode_barrier(builder, opcode);
  } else {
    return false;
  }
  return true;
}

}  // namespace shakedown::sim
