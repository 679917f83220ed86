// A run as JUnit XML: a waiver is a skipped test.
#pragma once

#include <string>

#include "report/report.hpp"

namespace shakedown {

std::string junit_xml(const Report& report);

}  // namespace shakedown
