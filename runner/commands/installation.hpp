// Where the runner finds its samples, boards and helpers.
#pragma once

#include <string>

namespace shakedown {

// A path in the folder that holds the runner itself.
std::string beside_runner(const std::string& name);

}  // namespace shakedown
