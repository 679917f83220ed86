// From an examination to causes and cures. These are pure functions, which read nothing from the machine.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <shakedown/finding.hpp>

#include "doctor/examination.hpp"

namespace shakedown {

struct Finding {
  // With no cure given, it has the usual one of its kind.
  Finding(FindingKind its_kind, std::string its_cause, const std::string& its_cure = "")
      : kind(its_kind), cause(std::move(its_cause)), cure(its_cure.empty() ? usual_cure(its_kind) : its_cure) {}

  FindingKind kind;
  std::string cause;
  std::string cure;
  bool fails = true;  // if not, it is a note: worth knowing, and no reason to fail the machine
};

using Findings = std::vector<Finding>;

Findings diagnose(const Examination& examination);  // those that fail come first
bool any_fails(const Findings& findings);

}  // namespace shakedown
