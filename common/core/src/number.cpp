#include <shakedown/number.hpp>

#include <charconv>
#include <string>

#include <shakedown/result.hpp>

namespace shakedown {
namespace {

template <class Number>
bool parse_all(std::string_view text, Number& value) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && stop == end;
}

UsageError refusal(std::string_view option, const std::string& takes, std::string_view text) {
  return UsageError{std::string(option) + " takes " + takes + ", not '" + std::string(text) + "'"};
}

}  // namespace

std::uint64_t parse_whole_number(std::string_view option, std::string_view text, std::uint64_t lowest,
                                 std::uint64_t highest) {
  std::uint64_t value = 0;
  if (parse_all(text, value) && value >= lowest && value <= highest) return value;
  throw refusal(option, "a whole number from " + std::to_string(lowest) + " to " + std::to_string(highest), text);
}

double parse_seconds(std::string_view option, std::string_view text, double highest) {
  double value = 0;
  if (parse_all(text, value) && value > 0 && value <= highest) return value;
  throw refusal(option, "a number of seconds above 0 and up to " + std::to_string(static_cast<long>(highest)), text);
}

}  // namespace shakedown
