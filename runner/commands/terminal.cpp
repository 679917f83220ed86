#include "commands/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include <shakedown/output_file.hpp>
#include <shakedown/platform.hpp>

#include "support/escape.hpp"

namespace shakedown {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::size_t columns() {
  winsize size{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;  // a serial console says 0
  return known ? size.ws_col : 80;
}

}  // namespace

Terminal::Terminal()
    : live_(isatty(STDOUT_FILENO) != 0 && environment_text("TERM") != "dumb"),
      colour_(live_ && environment_text("NO_COLOR").empty()) {}

// A failed write is ignored: the reports and the exit code matter even if nobody is reading.
void Terminal::print(const std::string& lines) {
  write_all(STDOUT_FILENO, (std::exchange(showing_progress_, false) ? erase_line : "") + lines);
}

void Terminal::show_progress(const std::string& line) {
  if (!live_) return;
  // A line that wraps can't be erased. Cutting may split a character, whose bytes are then spelt out: so cut again.
  const std::size_t room = columns() - 1;
  print(printable(line.substr(0, room)).substr(0, room));
  showing_progress_ = true;
}

}  // namespace shakedown
