// The user's list of failures that stay visible, and don't fail the run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <shakedown/result.hpp>

namespace shakedown {

struct KnownFailure {
  std::string sample;  // a name or a glob
  std::string reason;
  std::optional<std::string> cause;  // by name, so that it can be one that this version doesn't know
  std::optional<int> device;
};

std::vector<KnownFailure> read_known_failures(const std::string& path);  // throws a UsageError

// Gives the reason to a failure that is listed, and to a pass, which is then flagged.
void mark_if_known(const std::vector<KnownFailure>& known, Result& result);

}  // namespace shakedown
