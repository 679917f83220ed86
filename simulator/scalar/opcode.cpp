#include "scalar/opcode.hpp"

#include "ptx/opcode.hpp"

namespace shakedown::sim::scalar {

[[gnu::noinline]] std::optional<unsigned> position_in(std::string_view list, std::string_view word) {
  for (unsigned position = 0;; ++position) {
    const std::size_t space = list.find(' ');
    if (list.substr(0, space) == word) return position;
    if (space == std::string_view::npos) return std::nullopt;
    list.remove_prefix(space + 1);
  }
}

Opcode::Opcode(std::string_view text) : name_(text.substr(0, text.find('.'))), suffixes_(ptx::suffixes_of(text)) {}

bool Opcode::take(std::string_view suffix) { return take_any(suffix).has_value(); }

[[gnu::noinline]] std::optional<unsigned> Opcode::take_any(std::string_view list) {
  for (auto suffix = suffixes_.begin(); suffix != suffixes_.end(); ++suffix) {
    if (const auto position = position_in(list, *suffix)) {
      suffixes_.erase(suffix);
      return position;
    }
  }
  return std::nullopt;
}

unsigned Opcode::require_any(std::string_view list) {
  const auto position = take_any(list);
  require(position.has_value());
  return position.value_or(0);
}

[[gnu::noinline]] Type Opcode::require_type(std::string_view list) {
  for (auto suffix = suffixes_.begin(); suffix != suffixes_.end(); ++suffix) {
    if (const auto type = type_named(*suffix)) {
      require(position_in(list, *suffix).has_value());
      suffixes_.erase(suffix);
      return *type;
    }
  }
  valid_ = false;
  return Type::b32;
}

}  // namespace shakedown::sim::scalar
