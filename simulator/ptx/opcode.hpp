// An opcode such as "ld.global.v4.f32", from which a decoder takes the suffixes that it understands.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/syntax.hpp"

namespace shakedown::sim::ptx {

struct Type {
  std::string_view name;
  unsigned bits = 0;
  bool is_signed() const { return name[0] == 's'; }
  bool is_floating() const { return name == "f32" || name == "f64"; }
};

// These take a word without its dot.
std::optional<Type> type_named(std::string_view word);
std::optional<Space> space_named(std::string_view word);

// "global" and "f32" for "ld.global.f32".
std::vector<std::string_view> suffixes_of(std::string_view opcode);

class Opcode {
 public:
  explicit Opcode(std::string_view text);

  std::string_view name() const { return name_; }
  bool take(std::string_view suffix);
  // These take the first suffix that is of their kind.
  std::string_view take_one_of(std::initializer_list<std::string_view> suffixes);  // or empty
  std::string_view take_starting_with(std::string_view start);                     // or empty
  std::optional<Type> take_type();
  Space take_space();  // or generic
  bool all_taken() const { return suffixes_.empty(); }

 private:
  template <class Test>
  std::string_view take_first(Test test);

  std::string_view name_;
  std::vector<std::string_view> suffixes_;
};

}  // namespace shakedown::sim::ptx
