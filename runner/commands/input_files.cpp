#include "commands/input_files.hpp"

#include <shakedown/platform.hpp>

namespace shakedown {

std::vector<std::string> input_files(const CommandLine& line) {
  std::vector<std::string> given{environment_text(board_name_variable)};
  for (const char* option : {"as", "expect", "known-failures", "foreign-args"}) {
    for (const std::string& value : line.values(option)) given.push_back(value);
  }
  std::vector<std::string> files = given;
  for (const std::string& name : given) files.push_back(name.substr(0, name.rfind('@')));  // FILE@RELEASE
  return files;
}

}  // namespace shakedown
