#include "commands/emulation_options.hpp"

#include <filesystem>

#include <shakedown/platform.hpp>

#include "board/catalog.hpp"
#include "commands/installation.hpp"

namespace shakedown {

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

}  // namespace shakedown
