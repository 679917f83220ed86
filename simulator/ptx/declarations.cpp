#include "ptx/declarations.hpp"

#include <algorithm>

#include "ptx/opcode.hpp"
#include "ptx/operands.hpp"

namespace shakedown::sim::ptx {
namespace {

constexpr std::int64_t largest_variable = std::int64_t{1} << 40;

std::size_t read_size(Tokens& tokens, std::int64_t most) {
  const std::int64_t size = read_integer(tokens);
  if (size < 0 || size > most) tokens.fail("what follows a size");
  return size;
}

// "name", "name+4" or "generic(name)+4".
Relocation read_address(Tokens& tokens) {
  Relocation address;
  address.symbol = tokens.take();
  if (address.symbol == "generic" && tokens.accept("(")) {
    address.symbol = tokens.take();
    tokens.expect(")");
  }
  if (tokens.accept("+") || tokens.peek() == "-") address.addend = read_integer(tokens);
  return address;
}

void read_initial_element(Tokens& tokens, const Declaration& declaration, Variable& variable) {
  const std::size_t offset = variable.initial.size(), bytes = declaration.element.size;
  std::uint64_t bits = 0;
  if (!tokens.at_name()) bits = bits_of(read_operand(tokens), 8 * bytes, declaration.is_floating);
  const bool is_mask = bits != 0 && tokens.accept("(");  // 0xFF00(name) is the second byte of an address
  if (tokens.at_name()) {
    Relocation& address = variable.relocations.emplace_back(read_address(tokens));
    address.offset = offset;
    address.bytes = bytes;
    address.shift = is_mask ? __builtin_ctzll(bits) : 0;
  }
  if (is_mask) tokens.expect(")");
  for (std::size_t byte = 0; byte < bytes; ++byte, bits >>= 8) variable.initial.push_back(static_cast<std::byte>(bits));
}

void read_initial_value(Tokens& tokens, const Declaration& declaration, Variable& variable) {
  std::size_t open_braces = 0;
  do {
    while (tokens.accept("{")) ++open_braces;
    read_initial_element(tokens, declaration, variable);
    while (open_braces > 0 && tokens.accept("}")) --open_braces;
  } while (open_braces > 0 && tokens.accept(","));
  if (open_braces > 0) tokens.fail("'}'");
  variable.size = std::max(variable.size, variable.initial.size());
}

}  // namespace

Declaration read_declaration(Tokens& tokens) {
  Declaration declaration;
  Variable& element = declaration.element;
  const std::optional<Space> space =
      tokens.at_directive() ? space_named(tokens.take_directive().substr(1)) : std::nullopt;
  if (!space) tokens.fail("what follows a state space");
  element.space = *space;
  bool is_pointer = false;  // then an alignment is that of what it points to
  while (tokens.at_directive()) {
    const std::string_view word = tokens.take_directive().substr(1);
    if (const std::optional<Type> type = type_named(word)) {
      element.size = type->bits / 8;
      element.alignment = std::max(element.alignment, element.size);
      declaration.is_floating = type->is_floating();
    } else if (word == "align") {
      const std::size_t alignment = read_size(tokens, largest_variable);
      if (!is_pointer) element.alignment = std::max(element.alignment, alignment);
    } else if (word == "ptr") {
      is_pointer = true;
    } else if (!space_named(word)) {
      tokens.fail("what follows a type");
    }
  }
  return declaration;
}

Variable read_variable(Tokens& tokens, const Declaration& declaration) {
  Variable variable = declaration.element;
  if (!tokens.at_name()) tokens.fail("a name");
  variable.name = tokens.take();
  if (tokens.accept("<")) {
    variable.numbered = read_size(tokens, INT32_MAX);
    tokens.expect(">");
  }
  while (tokens.accept("[")) {
    const auto most = static_cast<std::int64_t>(largest_variable / std::max<std::size_t>(variable.size, 1));
    variable.size *= tokens.peek() == "]" ? 0 : read_size(tokens, most);
    tokens.expect("]");
  }
  if (tokens.accept("=")) read_initial_value(tokens, declaration, variable);
  return variable;
}

}  // namespace shakedown::sim::ptx
