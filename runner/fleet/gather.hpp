// Runs Shakedown on each host, and gathers the reports.
#pragma once

#include <functional>
#include <string>

#include "fleet/transports.hpp"
#include "report/fleet.hpp"

namespace shakedown {

struct Gathering {
  std::string remote = "shakedown";
  Words run_arguments;
  double timeout_seconds = 1800;
  std::size_t at_once = 64;
  std::string folder;  // gets HOST.json for every host
  std::function<void(std::size_t done)> progress;
};

// A host that gives no report gets an incomplete one that says why. Returns the signal that interrupted it, or 0.
int gather(Children& children, const Transport& transport, const Gathering& gathering);

Fleet read_gathered(const Words& hosts, const std::string& folder);

}  // namespace shakedown
