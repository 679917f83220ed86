// Turns how a sample ended, and the result file that it wrote, into its verdict. Its printed text plays no part.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <shakedown/result.hpp>

#include "process/warden.hpp"
#include "report/report.hpp"

namespace shakedown {

inline constexpr std::size_t result_file_limit = std::size_t{64} << 10;

Result judge(const Outcome& outcome, const std::optional<std::string>& result_file);

Result judge_foreign(const Outcome& outcome, const std::vector<int>& waive_codes);

// Fails a waiver that --require-gpu or --require forbids.
void apply_demands(const RunOptions& options, Result& result);

}  // namespace shakedown
