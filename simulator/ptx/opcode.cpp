#include "ptx/opcode.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace shakedown::sim::ptx {

std::optional<Type> type_named(std::string_view word) {
  static constexpr Type types[] = {{"pred", 1},   {"s4", 4},      {"u4", 4},    {"b8", 8},   {"s8", 8},    {"u8", 8},
                                   {"b16", 16},   {"s16", 16},    {"u16", 16},  {"f16", 16}, {"bf16", 16}, {"b32", 32},
                                   {"s32", 32},   {"u32", 32},    {"f32", 32},  {"b64", 64}, {"s64", 64},  {"u64", 64},
                                   {"f16x2", 32}, {"bf16x2", 32}, {"tf32", 32}, {"f64", 64}};
  for (const Type& type : types) {
    if (type.name == word) return type;
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view word) {
  if (word == "global") return Space::global;
  if (word == "const") return Space::constant;
  if (word == "shared" || word == "shared::cta") return Space::shared;
  if (word == "local") return Space::local;
  if (word == "param" || word == "param::entry" || word == "param::func") return Space::param;
  if (word == "reg") return Space::reg;
  return std::nullopt;
}

std::vector<std::string_view> suffixes_of(std::string_view opcode) {
  std::vector<std::string_view> suffixes;
  for (std::size_t dot = opcode.find('.'); dot != std::string_view::npos; dot = opcode.find('.')) {
    opcode.remove_prefix(dot + 1);
    suffixes.push_back(opcode.substr(0, opcode.find('.')));
  }
  return suffixes;
}

Opcode::Opcode(std::string_view text) : name_(text.substr(0, text.find('.'))), suffixes_(suffixes_of(text)) {}

template <class Test>
std::string_view Opcode::take_first(Test test) {
  for (auto suffix = suffixes_.begin(); suffix != suffixes_.end(); ++suffix) {
    const std::string_view word = *suffix;
    if (!test(word)) continue;
    suffixes_.erase(suffix);
    return word;
  }
  return {};
}

bool Opcode::take(std::string_view suffix) { return !take_one_of({suffix}).empty(); }

std::string_view Opcode::take_one_of(std::initializer_list<std::string_view> suffixes) {
  return take_first([&](std::string_view word) { return std::count(suffixes.begin(), suffixes.end(), word) != 0; });
}

std::string_view Opcode::take_starting_with(std::string_view start) {
  return take_first([&](std::string_view word) { return starts_with(word, start); });
}

std::optional<Type> Opcode::take_type() { return type_named(take_first(type_named)); }

Space Opcode::take_space() { return space_named(take_first(space_named)).value_or(Space::generic); }

}  // namespace shakedown::sim::ptx
