// The options that choose samples, which `run` and `list` share.
#pragma once

#include <shakedown/command_line.hpp>

#include "report.hpp"

namespace shakedown {

CommandLine selecting_command_line(const std::string& program, const std::string& summary);
Selection read_selection(const CommandLine& line);

// A path in the folder that holds the runner itself.
std::string beside_runner(const std::string& name);

}  // namespace shakedown
