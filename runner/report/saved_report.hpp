// Reads a report back.
#pragma once

#include <cstddef>
#include <string>

#include "report/report.hpp"

namespace shakedown {

inline constexpr std::size_t report_mebibytes = 64;

// Throws a UsageError with the file, the line and the cause.
Report read_report(const std::string& path);
Report parse_report(const std::string& text);

// Whether the file is sound JSON of another kind, such as a doctor's findings.
bool is_other_json(const std::string& path);

// Or nothing, if the file is a board profile.
std::optional<Report> read_report_unless_profile(const std::string& path);

}  // namespace shakedown
