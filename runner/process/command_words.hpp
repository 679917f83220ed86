// A command that the user gave as one string, and programs that are named without a path.
#pragma once

#include <string>
#include <vector>

namespace shakedown {

// Split as a shell would, but with no command run. Throws a UsageError.
std::vector<std::string> split_words(const std::string& option, const std::string& text);
// The same, and the first word becomes a path.
std::vector<std::string> command_words(const std::string& option, const std::string& text);

// An absolute path. Throws a UsageError that ends with `advice`.
std::string find_on_path(const std::string& program, const std::string& advice);

}  // namespace shakedown
