#include <shakedown/number.hpp>

#include <array>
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
  constexpr std::array<double, 4> units{1, 60, 3600, 86400};
  const std::size_t unit = text.empty() ? std::string_view::npos : std::string_view("smhd").find(text.back());
  const bool has_unit = unit != std::string_view::npos;
  double value = 0;
  if (parse_all(text.substr(0, text.size() - (has_unit ? 1 : 0)), value)) {
    const double seconds = value * units.at(has_unit ? unit : 0);
    if (seconds > 0 && seconds <= highest) return seconds;
  }
  const auto limit = static_cast<long>(highest);
  const std::string limit_text = limit % 86400 == 0 ? std::to_string(limit / 86400) + "d" : std::to_string(limit) + "s";
  throw refusal(option, "a number of seconds, or a time such as 90s, 30m, 8h or 2d, above 0 and up to " + limit_text,
                text);
}

double parse_duration(std::string_view option, std::string_view text) {
  return parse_seconds(option, text, 365.0 * 86400);
}

double parse_percentage(std::string_view option, std::string_view text) {
  const bool has_sign = !text.empty() && text.back() == '%';
  double value = 0;
  if (parse_all(text.substr(0, text.size() - (has_sign ? 1 : 0)), value) && value >= 0 && value < 100) return value;
  throw refusal(option, "a percentage, from 0 to below 100", text);
}

}  // namespace shakedown
