// The facts of the simulated GPUs. They come from the simulator's runtime API, since it has no driver.
#pragma once

#include <vector>

#include <shakedown/facts.hpp>

namespace shakedown {

std::vector<DeviceFacts> read_simulated_gpus();

}  // namespace shakedown
