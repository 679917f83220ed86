// Splits PTX into words, numbers, strings and single marks.
#pragma once

#include <string>
#include <string_view>

namespace shakedown::sim::ptx {

class Tokens {
 public:
  explicit Tokens(std::string_view text);

  std::string_view peek() const { return token_; }  // empty at the end
  std::string_view take();                          // throws at the end
  bool accept(std::string_view token);
  void expect(std::string_view token);
  // ".reg.b32" is one word, as an opcode is. This takes ".reg", and leaves ".b32".
  std::string_view take_directive();
  void skip_past(std::string_view token);
  void skip_line();

  bool at_number() const;
  bool at_name() const;
  bool at_directive() const { return !token_.empty() && token_[0] == '.'; }
  [[noreturn]] void fail(const std::string& expected) const;

 private:
  void read_from(std::size_t position);
  std::size_t after_blanks(std::size_t position) const;
  std::size_t end_of_token(std::size_t start) const;
  std::size_t start() const { return token_.data() - text_.data(); }

  std::string_view text_, token_;
};

}  // namespace shakedown::sim::ptx
