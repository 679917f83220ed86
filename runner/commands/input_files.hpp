// The files that a command reads, and so must never write.
#pragma once

#include <string>
#include <vector>

#include <shakedown/command_line.hpp>

namespace shakedown {

// Every path that an option or SHAKEDOWN_AS may name for reading. It opens nothing, so it can't fail or hang.
std::vector<std::string> input_files(const CommandLine& line);

}  // namespace shakedown
