#include "ptx/operands.hpp"

#include <charconv>

#include "support/bits.hpp"
#include "support/text.hpp"

namespace shakedown::sim::ptx {
namespace {

constexpr int deepest_list = 4;

template <class Number, class... Base>
Number number_from(const Tokens& tokens, std::string_view digits, Base... base) {
  Number number{};
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
  if (error != std::errc() || stop != digits.data() + digits.size()) tokens.fail("a number");
  return number;
}

Operand read_literal(Tokens& tokens) {
  std::string_view word = tokens.peek();
  const char radix = word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | ' ') : '\0';
  Operand literal;
  if (radix == 'f' || radix == 'd') {
    const auto bits = number_from<std::uint64_t>(tokens, word.substr(2), 16);
    literal.kind = Operand::real;
    literal.value = static_cast<std::int64_t>(bits);
    literal.real_bits = radix == 'f' ? 32 : 64;
    literal.number = radix == 'f' ? from_bits<float>(bits) : from_bits<double>(bits);
  } else if (radix != 'x' && word.find_first_of(".eE") != std::string_view::npos) {
    literal.kind = Operand::real;
    literal.number = number_from<double>(tokens, word);
  } else {
    if (!word.empty() && word.back() == 'U') word.remove_suffix(1);
    int base = starts_with(word, "0") ? 8 : 10;
    if (radix == 'x' || radix == 'b') {
      base = radix == 'x' ? 16 : 2;
      word.remove_prefix(2);
    }
    literal.value = static_cast<std::int64_t>(number_from<std::uint64_t>(tokens, word, base));
  }
  tokens.take();
  return literal;
}

Operand read_signed_literal(Tokens& tokens) {
  const bool minus = tokens.accept("-");
  Operand literal;
  if (tokens.accept("WARP_SZ")) {
    literal.value = 32;
  } else {
    literal = read_literal(tokens);
  }
  if (minus) {
    literal.value = static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(literal.value));
    literal.number = -literal.number;
    literal.real_bits = 0;
  }
  return literal;
}

// A name or a number, and any sum of products of integers after it.
Operand read_sum(Tokens& tokens) {
  Operand sum;
  std::uint64_t term = 0;
  if (tokens.at_name() && tokens.peek() != "WARP_SZ") {
    sum.kind = Operand::name;
    sum.symbol = tokens.take();
  } else {
    sum = read_signed_literal(tokens);
    term = sum.value;
  }
  std::uint64_t total = 0;
  while (true) {
    if (tokens.accept("*")) {
      term *= read_signed_literal(tokens).value;
    } else if (tokens.accept("+") || tokens.peek() == "-") {
      total += term;
      term = read_signed_literal(tokens).value;
    } else {
      sum.value = static_cast<std::int64_t>(total + term);
      return sum;
    }
  }
}

Operand read_nested(Tokens& tokens, int depth);

Operand read_list(Tokens& tokens, std::string_view closing, int depth) {
  if (depth == deepest_list) tokens.fail("an operand");
  Operand list;
  list.kind = Operand::list;
  while (!tokens.accept(closing)) {
    if (!list.items.empty()) tokens.expect(",");
    list.items.push_back(read_nested(tokens, depth + 1));
  }
  return list;
}

Operand read_nested(Tokens& tokens, int depth) {
  if (tokens.accept("{")) return read_list(tokens, "}", depth);
  if (tokens.accept("(")) return read_list(tokens, ")", depth);
  if (tokens.accept("[")) {
    Operand address = read_sum(tokens);
    address.kind = Operand::address;
    tokens.expect("]");
    return address;
  }
  const bool negated = tokens.accept("!");
  Operand operand = read_sum(tokens);
  operand.negated = negated;
  if (!tokens.accept("|")) return operand;
  Operand pair;
  pair.kind = Operand::list;
  pair.items = {operand, read_sum(tokens)};
  return pair;
}

}  // namespace

Operand read_operand(Tokens& tokens) { return read_nested(tokens, 0); }

std::int64_t read_integer(Tokens& tokens) {
  const Operand literal = read_signed_literal(tokens);
  if (literal.kind != Operand::integer) tokens.fail("what follows an integer");
  return literal.value;
}

std::uint64_t bits_of(const Operand& constant, unsigned width, bool is_floating) {
  const bool is_real = constant.kind == Operand::real;
  if (is_real ? constant.real_bits == width : !is_floating) return constant.value;
  const double number = is_real ? constant.number : static_cast<double>(constant.value);
  return width == 64 ? to_bits(number) : to_bits(static_cast<float>(number));
}

}  // namespace shakedown::sim::ptx
