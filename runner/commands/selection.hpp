// The options that choose samples, which several commands share.
#pragma once

#include <shakedown/command_line.hpp>

#include "report/run_options.hpp"

namespace shakedown {

CommandLine selecting_command_line(const std::string& program, const std::string& summary);
Selection read_selection(const CommandLine& line);

}  // namespace shakedown
