// A run as a short summary in Markdown, for CI pages.
#pragma once

#include <string>

#include "report/report.hpp"

namespace shakedown {

std::string markdown_summary(const Report& report);

}  // namespace shakedown
