// A thin front to fmt, whose formatting code takes seconds to compile, and so is compiled in one file only.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

namespace shakedown {

std::string format_arguments(std::string_view pattern, fmt::format_args arguments);
void print_text(std::string_view text);

template <class... Values>
std::string format(std::string_view pattern, const Values&... values) {
  return format_arguments(pattern, fmt::make_format_args(values...));
}

// To standard output.
template <class... Values>
void print(std::string_view pattern, const Values&... values) {
  print_text(shakedown::format(pattern, values...));
}

std::string join(const std::vector<std::string>& parts, std::string_view between);
std::vector<std::string> split(std::string_view text, char at);  // empty text has no parts

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool contains(const std::vector<std::string>& names, std::string_view name);

}  // namespace shakedown
