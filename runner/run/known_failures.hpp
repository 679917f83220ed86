// The user's list of failures that stay visible, and don't fail the run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <shakedown/result.hpp>

#include "run/discover.hpp"

namespace shakedown {

struct KnownFailure {
  std::string sample;  // a name or a glob
  std::string reason;
  std::optional<std::string> cause;  // by name, so that it can be one that this version doesn't know
  std::optional<int> device;
};

std::vector<KnownFailure> read_known_failures(const std::string& path);  // throws a UsageError

// Gives the reason to a failure that is listed, and to a pass, which is then flagged. A failure of the machine gets a
// note instead. `family` is that of the result's program.
void mark_if_known(const std::vector<KnownFailure>& known, const Report& report, const std::string& family,
                   Result& result);

// A note for each entry that names none of the programs, which is most likely misspelt.
std::vector<std::string> unmatched_entries(const std::vector<KnownFailure>& known,
                                           const std::vector<Program>& programs);

}  // namespace shakedown
