// A run as the lines that LAVA reads from a test shell's output.
#pragma once

#include <string>

#include "report/report.hpp"

namespace shakedown {

std::string lava_text(const Report& report);

}  // namespace shakedown
