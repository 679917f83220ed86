// An opcode whose suffixes are taken off one by one. A decoder takes those that it knows, and the opcode is understood
// only if none is left.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "scalar/types.hpp"

namespace shakedown::sim::scalar {

// Where `word` stands in a list such as "lo hi wide", counted from 0.
std::optional<unsigned> position_in(std::string_view list, std::string_view word);

class Opcode {
 public:
  explicit Opcode(std::string_view text);

  std::string_view name() const { return name_; }
  bool is(std::string_view names) const { return position_in(names, name_).has_value(); }

  bool take(std::string_view suffix);

  // Takes one suffix of the list, and gives its position there.
  std::optional<unsigned> take_any(std::string_view list);
  unsigned require_any(std::string_view list);

  // Takes the first type that is left, which must be in the list.
  Type require_type(std::string_view list);

  void require(bool condition) { valid_ = valid_ && condition; }
  bool understood() const { return valid_ && suffixes_.empty(); }

 private:
  std::string_view name_;
  std::vector<std::string_view> suffixes_;
  bool valid_ = true;
};

}  // namespace shakedown::sim::scalar
