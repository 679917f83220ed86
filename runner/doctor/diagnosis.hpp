// From the evidence to causes and cures. These are pure functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "doctor/evidence.hpp"

namespace shakedown {

struct Finding {
  std::string kind;  // as docs/faults.md names it
  std::string cause;
  std::string cure;
  bool is_fault = true;  // if not, it is only worth knowing
};

std::vector<Finding> diagnose(const Evidence& evidence, bool require_gpu);
bool has_fault(const std::vector<Finding>& findings);

// Its part for a driver that gives no GPU. Empty if the machine has none to give.
std::vector<Finding> diagnose_start(const Evidence& evidence);
std::optional<Finding> diagnose_mig(const Evidence& evidence);

}  // namespace shakedown
