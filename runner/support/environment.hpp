// The environment variables of a child process.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace shakedown {

// Changes to a child's environment. An empty value unsets the variable.
using Environment = std::vector<std::pair<std::string, std::string>>;
void change_environment(const Environment& changes);

}  // namespace shakedown
