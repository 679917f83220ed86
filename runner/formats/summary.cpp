#include "summary.hpp"

#include <algorithm>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

void add_to(std::vector<Group>& groups, const std::string& key, const Result& result) {
  const std::string cause = cause_of(result);
  auto group = std::find_if(groups.begin(), groups.end(),
                            [&](const Group& other) { return other.cause == cause && other.key == key; });
  if (group == groups.end()) group = groups.insert(groups.end(), {cause, key, {}});
  group->results.push_back(&result);
}

}  // namespace

std::string cause_of(const Result& result) {
  if (result.cause) return std::string(name_of(*result.cause));
  return join(result.missing, ", ");
}

Summary summarize(const std::vector<Result>& results) {
  Summary summary;
  for (const Result& result : results) {
    if (result.status == Status::passed) {
      ++summary.passed;
    } else if (result.status == Status::waived) {
      ++summary.waived;
      add_to(summary.waivers, result.message, result);
    } else {
      ++summary.failed;
      add_to(summary.failures, result.explanation.substr(0, result.explanation.find('\n')), result);
    }
  }
  return summary;
}

}  // namespace shakedown
