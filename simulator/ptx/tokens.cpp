#include "ptx/tokens.hpp"

#include <algorithm>

#include "ptx/syntax.hpp"
#include "support/text.hpp"

namespace shakedown::sim::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}
bool is_in_word(char c) { return starts_name(c) || is_digit(c) || c == '.'; }

// Whether a sign after this word belongs to it, as in 1.5e-3.
bool awaits_exponent(std::string_view word) {
  return !word.empty() && is_digit(word[0]) && word.find_first_not_of("0123456789.") == word.size() - 1 &&
         (word.back() == 'e' || word.back() == 'E');
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) { read_from(0); }

std::string_view Tokens::take() {
  const std::string_view token = token_;
  if (token.empty()) fail("more");
  read_from(start() + token.size());
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (token_ != token) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) fail("'" + std::string(token) + "'");
}

std::string_view Tokens::take_directive() {
  token_ = token_.substr(0, token_.find('.', 1));
  return take();
}

void Tokens::skip_past(std::string_view token) {
  while (take() != token) {
  }
}

void Tokens::skip_line() { read_from(std::min(text_.find('\n', start()), text_.size())); }

bool Tokens::at_number() const { return !token_.empty() && is_digit(token_[0]); }
bool Tokens::at_name() const { return !token_.empty() && starts_name(token_[0]); }

void Tokens::fail(const std::string& expected) const {
  const auto line = 1 + std::count(text_.begin(), text_.begin() + start(), '\n');
  throw SyntaxError(
      format("line %td of its PTX has '%s', where %s should be", line, std::string(token_).c_str(), expected.c_str()));
}

void Tokens::read_from(std::size_t position) {
  const std::size_t first = after_blanks(position);
  token_ = text_.substr(first, end_of_token(first) - first);
}

std::size_t Tokens::after_blanks(std::size_t position) const {
  while (position < text_.size()) {
    const std::string_view two = text_.substr(position, 2);
    if (static_cast<unsigned char>(two[0]) <= ' ') {
      ++position;
    } else if (two == "//") {
      position = text_.find('\n', position);
    } else if (two == "/*") {
      position = std::min(text_.find("*/", position + 2), text_.size()) + 2;
    } else {
      return position;
    }
  }
  return text_.size();
}

std::size_t Tokens::end_of_token(std::size_t start) const {
  if (start == text_.size()) return start;
  std::size_t end = start + 1;
  if (text_[start] == '"') {
    while (end < text_.size() && text_[end] != '"') end += text_[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text_.size());
  }
  if (!is_in_word(text_[start])) return end;
  while (end < text_.size()) {
    const char next = text_[end];
    if (next == ':' && text_.substr(end, 2) == "::") {
      end += 2;
    } else if (is_in_word(next) ||
               ((next == '-' || next == '+') && awaits_exponent(text_.substr(start, end - start)))) {
      ++end;
    } else {
      break;
    }
  }
  return end;
}

}  // namespace shakedown::sim::ptx
