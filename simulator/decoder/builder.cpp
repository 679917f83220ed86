#include "decoder/builder.hpp"

#include <algorithm>
#include <cstdlib>

#include "decoder/decode.hpp"
#include "engine/handlers.hpp"
#include "ptx/operands.hpp"
#include "support/text.hpp"

namespace shakedown::sim {
namespace {

std::uint8_t lane_bytes_for(unsigned bits) {
  if (bits <= 1) return 0;
  return bits <= 32 ? 4 : 8;
}

Parameter place_after(std::size_t& end, const ptx::Variable& variable) {
  const Parameter place{aligned(end, variable.alignment), variable.size};
  end = place.offset + place.size;
  return place;
}

}  // namespace

Builder::Builder(Program& program, Module& module, const ptx::Function& syntax, Function& function)
    : program_(program), module_(module), syntax_(syntax), function_(function) {
  constant(0, 64);  // the default operand, which serves as a zero of any width
  declare_parameters();
  declare_variables();
  for (const ptx::Label& label : syntax.labels) labels_[{label.scope, label.name}] = &label;
}

void Builder::declare_parameters() {
  std::size_t in_launch = 0;
  const auto declare = [&](const ptx::Variable& variable) {
    const Parameter place = place_after(is_kernel() ? in_launch : function_.parameter_bytes, variable);
    variables_[{0, variable.name}] = &variable;
    places_[&variable] =
        is_kernel() ? Place{Space::param, place.offset} : Place{Space::local, local_address(1) + place.offset};
    return place;
  };
  for (const ptx::Variable& variable : syntax_.parameters) function_.parameters.push_back(declare(variable));
  for (const ptx::Variable& variable : syntax_.results) function_.results.push_back(declare(variable));
}

void Builder::declare_variables() {
  // The arguments of each call have a scope of their own, so all calls can use the same memory.
  std::map<unsigned, std::size_t> scope_ends = {{0, function_.parameter_bytes}};
  for (const ptx::Variable& variable : syntax_.variables) {
    variables_[{variable.scope, variable.name}] = &variable;
    if (variable.space == Space::local) {
      places_[&variable] = {Space::local, local_address(0) + place_after(function_.local_bytes, variable).offset};
    } else if (variable.space == Space::param) {
      unsigned outer = variable.scope;
      while (scope_ends.count(outer) == 0) outer = syntax_.outer_scopes[outer];
      std::size_t& end = scope_ends.try_emplace(variable.scope, scope_ends[outer]).first->second;
      places_[&variable] = {Space::local, local_address(1) + place_after(end, variable).offset};
      function_.parameter_bytes = std::max(function_.parameter_bytes, end);
    }
  }
}

template <class Entry>
const Entry* Builder::find(const std::map<ScopedName, Entry>& entries, std::string_view name) const {
  for (unsigned scope = statement_->scope;; scope = syntax_.outer_scopes[scope]) {
    if (const auto found = entries.find({scope, name}); found != entries.end()) return &found->second;
    if (scope == 0) return nullptr;
  }
}

const ptx::Operand& Builder::operand(std::size_t index) const {
  if (index >= statement_->operands.size()) refuse();
  return statement_->operands[index];
}

void Builder::expect_operands(std::size_t least, std::size_t most) const {
  if (statement_->operands.size() < least || statement_->operands.size() > most) refuse();
}

void Builder::refuse() const { throw NotSimulated("the instruction " + std::string(statement_->opcode)); }

const ptx::Variable* Builder::register_declaration(std::string_view name) const {
  if (const auto* const exact = find(variables_, name); exact != nullptr && (*exact)->numbered == 0) {
    return (*exact)->space == Space::reg ? *exact : nullptr;
  }
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto* const family = digits < name.size() ? find(variables_, name.substr(0, digits)) : nullptr;
  return family != nullptr && (*family)->space == Space::reg && (*family)->numbered != 0 ? *family : nullptr;
}

bool Builder::is_register(std::string_view name) const { return register_declaration(name) != nullptr; }

bool Builder::is_predicate(const ptx::Operand& operand) const {
  const ptx::Variable* const declaration = register_declaration(operand.symbol);
  return declaration != nullptr && declaration->size == 0;
}

Operand Builder::named_register(std::string_view name) {
  const ptx::Variable* const declaration = register_declaration(name);
  if (declaration == nullptr) refuse();
  const auto [entry, is_new] = registers_.try_emplace({declaration, name});
  if (is_new) entry->second = temporary(8 * declaration->size);
  return entry->second;
}

const ptx::Label& Builder::label(std::string_view name) const {
  const auto* const found = find(labels_, name);
  if (found == nullptr) refuse();
  return **found;
}

Builder::Place Builder::place_of(std::string_view name) {
  const ptx::Variable* variable = nullptr;
  if (const auto* const own = find(variables_, name)) {
    variable = *own;
  } else if (const auto global = module_.syntax().variables.find(name); global != module_.syntax().variables.end()) {
    variable = &global->second;
  }
  if (const auto known = places_.find(variable); known != places_.end()) return known->second;
  if (variable != nullptr && variable->space == Space::shared) {
    const unsigned slot = function_.shared_variables.emplace_back(program_.shared_slot(*variable));
    return {Space::shared, shared_address(slot)};
  }
  if (const std::optional<Address> address = program_.address_of(module_, name)) return {Space::global, *address};
  if (starts_with(name, "%")) throw NotSimulated("the register " + std::string(name));
  throw NotSimulated(demangled(std::string(name)) + ", which no module defines");
}

Operand Builder::temporary(unsigned bits) { return {register_count_++, false, lane_bytes_for(bits)}; }

Operand Builder::carry() {
  if (!carry_) carry_ = temporary(1);
  return *carry_;
}

Operand Builder::constant(std::uint64_t value, unsigned bits) {
  const std::uint8_t lane_bytes = lane_bytes_for(bits);
  const auto [entry, is_new] = constants_.try_emplace({value, lane_bytes});
  if (!is_new) return entry->second;
  std::vector<RegisterChunk>& pool = function_.constants;
  const std::size_t first = pool.size() + 1;  // after the chunk that says that all its lanes are set
  pool.resize(first + std::max<std::size_t>(std::size_t{lane_bytes} * warp_size / sizeof(RegisterChunk), 1));
  std::byte* const values = pool[first].bytes;
  if (lane_bytes == 0) std::memset(values, value != 0 ? 0xff : 0, sizeof(LaneMask));
  for (std::size_t lane = 0; lane < warp_size; ++lane) std::memcpy(values + lane * lane_bytes, &value, lane_bytes);
  return entry->second = {static_cast<std::uint32_t>(first * sizeof(RegisterChunk)), true, lane_bytes};
}

// The value of a special register, or the address of a variable in its own space.
Operand Builder::named_value(const ptx::Operand& operand, unsigned bits) {
  if (const std::optional<std::uint32_t> special = find_special_register(operand.symbol)) {
    Instruction& read = add(read_special_register);
    read.mode = *special;
    return read.result = temporary(bits);
  }
  const Place place = place_of(operand.symbol);
  if (place.space != Space::local) return constant(place.address + operand.value, bits);
  Instruction& instruction = add(address_in_frame);
  instruction.address.displacement = static_cast<std::int64_t>(place.address) + operand.value;
  return instruction.result = temporary(bits);
}

Operand Builder::source(const ptx::Operand& operand, ValueType type) {
  const unsigned width = type.kind == ValueType::predicate ? 1 : type.width;
  if (operand.kind == ptx::Operand::integer || operand.kind == ptx::Operand::real) {
    return constant(ptx::bits_of(operand, width, type.kind == ValueType::floating), width);
  }
  if (operand.kind != ptx::Operand::name) refuse();
  if (!is_register(operand.symbol)) return named_value(operand, width);

  const Operand held = named_register(operand.symbol);
  const std::uint8_t wanted = lane_bytes_for(width);
  if (operand.value != 0) refuse();
  if (held.lane_bytes == 8 && wanted == 4) return add_scalar("cvt.u32.u64", temporary(32), {held}).result;
  if (held.lane_bytes != wanted || (operand.negated && wanted != 0)) refuse();
  return operand.negated ? add_scalar("not.pred", temporary(1), {held}).result : held;
}

Operand Builder::destination(const ptx::Operand& operand, unsigned bits) {
  if (operand.kind != ptx::Operand::name) refuse();
  if (operand.symbol == "_") return temporary(bits);
  const Operand held = named_register(operand.symbol);
  if (held.lane_bytes < lane_bytes_for(bits) || (bits == 1 && held.lane_bytes != 0)) refuse();
  return held;
}

Operand Builder::exact_destination(const ptx::Operand& operand, unsigned bits) {
  const Operand held = destination(operand, bits);
  if (held.lane_bytes != lane_bytes_for(bits)) refuse();
  return held;
}

AddressOperand Builder::address(const ptx::Operand& operand, Space& space) {
  if (operand.kind != ptx::Operand::address) refuse();
  if (operand.symbol.empty()) return {constant(0, 64), operand.value, false};
  if (is_register(operand.symbol)) {
    if (space == Space::param && !is_kernel()) space = Space::local;
    const Operand base = named_register(operand.symbol);
    if (base.lane_bytes == 0) refuse();
    return {base, operand.value, false};
  }
  const Place place = place_of(operand.symbol);
  space = place.space;
  return {constant(0, 64), static_cast<std::int64_t>(place.address + operand.value), place.space == Space::local};
}

Parameter Builder::parameter(const ptx::Operand& operand) const {
  const auto* const variable = find(variables_, operand.symbol);
  if (variable == nullptr || (*variable)->space != Space::param || places_.at(*variable).space != Space::local)
    refuse();
  return {places_.at(*variable).address - local_address(1), (*variable)->size};
}

Instruction& Builder::add_unguarded(Flow flow) {
  Instruction& instruction = function_.code.emplace_back();
  instruction.flow = flow;
  instruction.opcode = statement_->opcode;
  const auto file = module_.syntax().files.find(statement_->file);
  if (file != module_.syntax().files.end()) instruction.line = {&file->second, statement_->line};
  return instruction;
}

Instruction& Builder::add(Flow flow) {
  Instruction& instruction = add_unguarded(flow);
  if (statement_->guard.empty()) return instruction;
  instruction.is_guarded = true;
  instruction.guard = named_register(statement_->guard);
  instruction.guard_flip = statement_->guard_negated ? all_lanes : 0;
  return instruction;
}

Instruction& Builder::add(Handler handler) {
  Instruction& instruction = add(Flow::plain);
  instruction.handler = handler;
  return instruction;
}

Instruction& Builder::add_scalar(const ScalarOperation& operation, Operand result,
                                 const std::vector<Operand>& sources) {
  Instruction& instruction = add(Flow::scalar);
  instruction.function = operation.function;
  instruction.mode = operation.mode;
  instruction.result = result;
  std::copy(sources.begin(), sources.end(), instruction.sources.begin());
  return instruction;
}

Instruction& Builder::add_scalar(std::string_view opcode, Operand result, const std::vector<Operand>& sources) {
  const std::optional<ScalarOperation> operation = find_scalar_instruction(opcode);
  if (!operation) refuse();
  return add_scalar(*operation, result, sources);
}

}  // namespace shakedown::sim
