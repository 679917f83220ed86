// A PTX module as it is written. Names point into the text, which must outlive it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::sim::ptx {

enum class Space : std::uint8_t { generic, global, constant, shared, local, param, reg };

struct Operand {
  enum Kind { name, integer, real, address, list };  // a list is {a, b}, (a, b) or a|b

  Kind kind = integer;
  std::string_view symbol;  // of a name, or the base of an address, which may have none
  std::int64_t value = 0;   // of an integer, or what is added to the symbol. For 0f3F800000 and 0d..., the bits
  double number = 0;        // of a real
  unsigned real_bits = 0;   // 32 or 64 if `value` holds a real's bits
  bool negated = false;
  std::vector<Operand> items;
};

struct Statement {
  std::string_view opcode;  // with its suffixes, as in "ld.global.f32"
  std::vector<Operand> operands;
  std::string_view guard;
  bool guard_negated = false;
  bool readable = true;  // false if its operands have a form that the parser doesn't know
  unsigned scope = 0;
  unsigned file = 0, line = 0;  // in the CUDA source
};

// Part of an initial value that is the address of a symbol.
struct Relocation {
  std::size_t offset = 0, bytes = 0;
  unsigned shift = 0;  // the address's low bits to drop, where an address is written byte by byte
  std::string_view symbol;
  std::int64_t addend = 0;
};

struct Variable {
  std::string_view name;
  Space space = Space::reg;
  std::size_t size = 0, alignment = 1;  // a predicate's size is 0
  unsigned numbered = 0;                // %r<5> declares %r0 to %r4
  bool is_extern = false, is_visible = false;
  unsigned scope = 0;
  std::vector<std::byte> initial;  // the bytes past these are zero
  std::vector<Relocation> relocations;
};

struct Label {
  std::string_view name;
  unsigned scope = 0;
  std::size_t statement = 0;
  std::vector<std::string_view> targets;  // if it names a list of .branchtargets
};

struct Function {
  std::string_view name;
  bool is_kernel = false, is_visible = false;
  unsigned max_threads = 0;
  std::vector<Variable> results, parameters, variables;
  std::vector<Statement> statements;
  std::vector<Label> labels;
  std::vector<unsigned> outer_scopes = {0};  // for each pair of braces, the one around it. The body is scope 0
};

struct Module {
  std::map<unsigned, std::string> files;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, Function> functions;  // those with a body
};

struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws SyntaxError, also for text that NVIDIA's compiler made.
Module parse(std::string_view text);

}  // namespace shakedown::sim::ptx
