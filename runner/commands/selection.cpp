#include "selection.hpp"

#include <filesystem>

#include <shakedown/platform.hpp>

#include "catalog.hpp"

namespace shakedown {

CommandLine selecting_command_line(const std::string& program, const std::string& summary) {
  CommandLine line(program, summary, "[NAME or GLOB...]");
  line.option("exclude", "GLOB", "leave these samples out; may be repeated")
      .option("samples-dir", "DIR", "take the samples from there (default: 'samples' beside the runner)");
  return line;
}

Selection read_selection(const CommandLine& line) {
  const std::optional<std::string> given = line.value("samples-dir");
  return {given ? *given : beside_runner("samples"), !given, line.operands(), line.values("exclude")};
}

Injection injection_for(const std::string& board) {
  Injection injection;
  injection.library = beside_runner("helpers/libshakedown_inject.so");
  if (!board.empty()) {
    injection.board = find_profile(beside_runner("boards"), board).gpu();
    const bool is_file = !names_a_board(beside_runner("boards"), board);
    injection.board_argument = is_file ? std::filesystem::absolute(board).string() : board;
  }
  injection.check_possible();
  return injection;
}

std::string wanted_board(const CommandLine& line) {
  const std::optional<std::string> given = line.value("as");
  if (given && given->empty()) throw UsageError("--as needs a board's name, or a profile's file");
  return given.value_or(environment_text(board_name_variable));
}

std::string beside_runner(const std::string& name) {
  return std::filesystem::canonical("/proc/self/exe").parent_path() / name;
}

}  // namespace shakedown
