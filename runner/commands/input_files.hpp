// The files that a command reads, and so must never write.
#pragma once

#include <string>
#include <vector>

#include <shakedown/command_line.hpp>

namespace shakedown {

// Every path that an option or SHAKEDOWN_AS may name for reading. It opens none of them, so it can't fail or hang.
// `other_words` are for another program, which may read any file that they name.
std::vector<std::string> input_files(const CommandLine& line, const std::vector<std::string>& other_words = {});

// Throws a UsageError if `output` is one of `inputs`, by whatever name or link.
void refuse_if_input(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace shakedown
