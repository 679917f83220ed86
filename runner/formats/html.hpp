// A run as one web page, which has no script and loads nothing.
#pragma once

#include <string>

#include "report/report.hpp"

namespace shakedown {

std::string html_page(const Report& report);

}  // namespace shakedown
