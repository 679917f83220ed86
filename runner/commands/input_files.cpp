#include "commands/input_files.hpp"

#include <filesystem>

#include <shakedown/platform.hpp>
#include <shakedown/result.hpp>

#include "commands/installation.hpp"

namespace shakedown {

std::vector<std::string> input_files(const CommandLine& line, const std::vector<std::string>& other_words) {
  std::vector<std::string> given = other_words;
  for (const std::string& word : other_words) given.push_back(word.substr(word.find('=') + 1));  // --OPTION=FILE
  given.push_back(environment_text(board_name_variable));
  for (const char* option : {"as", "expect", "known-failures", "foreign-args"}) {
    for (const std::string& value : line.values(option)) given.push_back(value);
  }
  std::vector<std::string> files = given;
  for (const std::string& name : given) files.push_back(name.substr(0, name.rfind('@')));  // FILE@RELEASE

  // A board's name stands for one of the profiles that come with Shakedown.
  std::error_code error;
  std::filesystem::recursive_directory_iterator profile(beside_runner("boards"), error);
  for (; !error && profile != end(profile); profile.increment(error)) files.push_back(profile->path());
  return files;
}

void refuse_if_input(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return;
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(output, input, ignored)) {
      throw UsageError("'" + output + "' is an input of this command, and would be overwritten");
    }
  }
}

}  // namespace shakedown
