// Before any sample, tries the default pools' reservations once on each GPU.
#pragma once

#include <optional>

#include "process/children.hpp"
#include "report/report.hpp"
#include "run/discover.hpp"

namespace shakedown {

// The first failure, if there is one. A GPU with no pools, or no GPU, is not one. `helper` tries.
std::optional<Result> run_preflight(Children& children, const Program& helper, const RunOptions& options,
                                    const Machine& machine);

}  // namespace shakedown
