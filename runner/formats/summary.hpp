// Counts a run's results, and groups them by cause.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <shakedown/result.hpp>

namespace shakedown {

// The results that ended the same way, in the order that they came.
struct Group {
  std::string cause;  // a failure's cause, or the needs that a waiver lacks
  std::string key;
  std::vector<const Result*> results;
};

struct Summary {
  std::size_t passed = 0;
  std::size_t waived = 0;
  std::size_t failed = 0;
  std::vector<Group> waivers;   // by what is missing, and the evidence
  std::vector<Group> failures;  // by cause, and by explanation if there is one
};

Summary summarize(const std::vector<Result>& results);
std::string cause_of(const Result& result);

}  // namespace shakedown
