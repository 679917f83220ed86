// The doctor's findings, for a serial console and as JSON.
#pragma once

#include <string>
#include <vector>

#include "doctor/diagnosis.hpp"

namespace shakedown {

std::string doctor_text(const Evidence& evidence, const std::vector<Finding>& findings);
std::string doctor_json(const Evidence& evidence, const std::vector<Finding>& findings);

}  // namespace shakedown
