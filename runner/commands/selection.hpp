// The options that choose samples and boards, which several commands share.
#pragma once

#include <shakedown/command_line.hpp>

#include "injection.hpp"
#include "report.hpp"

namespace shakedown {

CommandLine selecting_command_line(const std::string& program, const std::string& summary);
Selection read_selection(const CommandLine& line);

// For `board`, a name or a file as the user gave it, or empty for none. Throws a UsageError.
Injection injection_for(const std::string& board);
// --as, or else SHAKEDOWN_AS.
std::string wanted_board(const CommandLine& line);

// A path in the folder that holds the runner itself.
std::string beside_runner(const std::string& name);

}  // namespace shakedown
