// A child that crashed, hung or never started, as a failed result.
#pragma once

#include <optional>
#include <string>

#include <shakedown/result.hpp>

#include "process/warden.hpp"

namespace shakedown {

// The failure of a process that didn't get to exit by itself. `subject` begins the message.
std::optional<Result> judge_abnormal_end(const Outcome& outcome, const std::string& subject);

}  // namespace shakedown
