// A run on the simulated GPU. The runner knows the simulator only as a second set of samples, and a helper.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/machine.hpp"
#include "process/children.hpp"
#include "run/discover.hpp"

namespace shakedown {

struct Simulation {
  std::string helper;                // the program that prints the simulated GPUs' facts
  std::optional<DeviceFacts> board;  // by whose profile the samples waive

  Environment environment() const;  // for each program
  // This host, with the simulated GPUs in place of any that it has. Throws if the simulator won't start.
  Machine survey(Children& children, double timeout_seconds) const;
};

// Throws a UsageError unless the programs are simulated exactly if the run is.
void refuse_other_kind(const std::vector<Program>& programs, bool simulate);

std::string missing_simulated_part_text(const std::string& path);

}  // namespace shakedown
