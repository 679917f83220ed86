// The options that choose samples, which several commands share.
#pragma once

#include <shakedown/command_line.hpp>

#include "report/run_options.hpp"

namespace shakedown {

CommandLine selecting_command_line(const std::string& program, const std::string& summary);

// An option's values, each once. An empty one is refused: it is most likely a script's unset variable.
std::vector<std::string> distinct_names(const CommandLine& line, const std::string& option);

Selection read_selection(const CommandLine& line);

}  // namespace shakedown
