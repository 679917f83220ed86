// Numbers from a command line.
#pragma once

#include <cstdint>
#include <string_view>

namespace shakedown {

// Each throws a UsageError that names `option` and what it takes.
std::uint64_t parse_whole_number(std::string_view option, std::string_view text, std::uint64_t lowest,
                                 std::uint64_t highest);
// A time is "90", "90s", "1.5m", "8h" or "2d". Both return it in seconds.
double parse_seconds(std::string_view option, std::string_view text, double highest);
double parse_duration(std::string_view option, std::string_view text);  // up to a year
double parse_percentage(std::string_view option, std::string_view text);

}  // namespace shakedown
