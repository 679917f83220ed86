// Runs a program as a shell would: found on PATH, with our terminal and streams, and with no deadline.
#pragma once

#include <string>
#include <vector>

#include "process/warden.hpp"

namespace shakedown {

// Signals that another process sends us are passed on to it.
Ending run_in_foreground(const std::vector<std::string>& words, const Environment& environment);

}  // namespace shakedown
