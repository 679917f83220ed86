// Resolves the names of one function, and collects its instructions. Whatever it can't resolve throws NotSimulated.
#pragma once

#include <initializer_list>
#include <map>

#include "decoder/program.hpp"
#include "ptx/opcode.hpp"

namespace shakedown::sim {

class Builder {
 public:
  Builder(Program& program, Module& module, const ptx::Function& syntax, Function& function);

  Program& program() const { return program_; }
  Module& module() const { return module_; }
  Function& function() const { return function_; }
  bool is_kernel() const { return syntax_.is_kernel; }
  std::size_t register_count() const { return register_count_; }

  // The statement to which all the calls below refer.
  void begin(const ptx::Statement& statement) { statement_ = &statement; }
  const ptx::Statement& statement() const { return *statement_; }
  const ptx::Operand& operand(std::size_t index) const;
  void expect_operands(std::size_t least, std::size_t most) const;
  [[noreturn]] void refuse() const;

  // `source` may add instructions, which bring a value to the wanted type. So call it before adding the one that uses
  // it.
  Operand source(const ptx::Operand& operand, ValueType type);
  Operand destination(const ptx::Operand& operand, unsigned bits);  // as wide as that, or wider
  Operand exact_destination(const ptx::Operand& operand, unsigned bits);
  Operand temporary(unsigned bits);
  Operand carry();
  Operand constant(std::uint64_t value, unsigned bits);
  // For a `.param` of a call, it changes `space` to local.
  AddressOperand address(const ptx::Operand& operand, Space& space);
  Parameter parameter(const ptx::Operand& operand) const;
  bool is_register(std::string_view name) const;
  bool is_predicate(const ptx::Operand& operand) const;
  const ptx::Label& label(std::string_view name) const;

  Instruction& add(Flow flow);  // with the statement's guard and line
  Instruction& add(Handler handler);
  Instruction& add_scalar(const ScalarOperation& operation, Operand result, const std::vector<Operand>& sources);
  Instruction& add_scalar(std::string_view opcode, Operand result, const std::vector<Operand>& sources);
  Instruction& add_unguarded(Flow flow);

 private:
  using ScopedName = std::pair<unsigned, std::string_view>;
  struct Place {
    Space space = Space::global;
    Address address = 0;
  };

  template <class Entry>
  const Entry* find(const std::map<ScopedName, Entry>& entries, std::string_view name) const;
  void declare_parameters();
  void declare_variables();
  const ptx::Variable* register_declaration(std::string_view name) const;
  Operand named_register(std::string_view name);
  Place place_of(std::string_view name);
  Operand named_value(const ptx::Operand& operand, unsigned bits);

  Program& program_;
  Module& module_;
  const ptx::Function& syntax_;
  Function& function_;
  const ptx::Statement* statement_ = nullptr;

  std::map<ScopedName, const ptx::Variable*> variables_;
  std::map<ScopedName, const ptx::Label*> labels_;
  std::map<const ptx::Variable*, Place> places_;  // of parameters and local variables
  std::map<std::pair<const ptx::Variable*, std::string_view>, Operand> registers_;
  std::map<std::pair<std::uint64_t, unsigned>, Operand> constants_;
  std::optional<Operand> carry_;
  std::uint32_t register_count_ = 0;
};

inline ValueType bits(unsigned width) {
  return {width == 1 ? ValueType::predicate : ValueType::bits, static_cast<std::uint8_t>(width)};
}
inline ValueType value_type(ptx::Type type) {
  return type.is_floating() ? ValueType{ValueType::floating, static_cast<std::uint8_t>(type.bits)} : bits(type.bits);
}

// A list's items, or the operand alone.
inline std::vector<ptx::Operand> elements(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::list ? operand.items : std::vector<ptx::Operand>{operand};
}

// Each of these decodes a family of instructions, and returns false for a name that is not of the family.
bool decode_memory(Builder& builder, ptx::Opcode& opcode);
bool decode_control(Builder& builder, ptx::Opcode& opcode);
bool decode_warp(Builder& builder, ptx::Opcode& opcode);
void decode_scalar(Builder& builder);

}  // namespace shakedown::sim
