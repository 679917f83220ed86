#include "process/command_words.hpp"

#include <unistd.h>
#include <wordexp.h>

#include <filesystem>

#include <shakedown/platform.hpp>
#include <shakedown/result.hpp>

namespace shakedown {

std::vector<std::string> split_words(const std::string& option, const std::string& text) {
  wordexp_t parsed{};
  std::vector<std::string> words;
  if (wordexp(text.c_str(), &parsed, WRDE_NOCMD | WRDE_UNDEF) == 0) {
    words.assign(parsed.we_wordv, parsed.we_wordv + parsed.we_wordc);
    wordfree(&parsed);
  }
  if (words.empty()) throw UsageError(option + " takes plain words, with no pipe or open quote, not '" + text + "'");
  return words;
}

std::vector<std::string> command_words(const std::string& option, const std::string& text) {
  std::vector<std::string> words = split_words(option, text);
  words.front() = find_on_path(words.front(), "Check " + option + ".");
  return words;
}

std::string find_on_path(const std::string& program, const std::string& advice) {
  namespace fs = std::filesystem;
  const std::string folders = program.find('/') == std::string::npos ? environment_text("PATH") : "";
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = folders.find(':', start);
    const fs::path path = fs::current_path() / folders.substr(start, end - start) / program;
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) return path;
  }
  throw UsageError("the program '" + program + "' was not found. " + advice);
}

}  // namespace shakedown
