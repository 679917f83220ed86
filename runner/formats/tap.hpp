// A run as TAP 13: a waiver is a SKIP, and a known failure a TODO.
#pragma once

#include <string>

#include "report/report.hpp"

namespace shakedown {

std::string tap_text(const Report& report);

}  // namespace shakedown
