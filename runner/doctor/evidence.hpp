// All that the doctor finds out about a machine, as plain data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/nvml.hpp"
#include "machine/survey.hpp"
#include "machine/system.hpp"
#include "process/children.hpp"

namespace shakedown {

inline constexpr const char* reservations_trial = "pool_reservations";

struct Evidence {
  Survey survey;
  System system;
  Nvml nvml;
  std::vector<Result> trials;  // each under the name of its capability
  double seconds = 0;

  const Result* trial(const std::string& name, int device) const;
  NvmlGpu readings_of(const DeviceFacts& gpu) const;  // from NVML, or from a Jetson's files
};

// Everything that can hang is done in children, each with that deadline. With none, it goes by the number of GPUs.
Evidence gather_evidence(Children& children, const std::string& helpers_folder, std::optional<double> timeout);

}  // namespace shakedown
