// What kind of machine this is, from the files that any user can read.
#pragma once

#include <string>

namespace shakedown {

// Text is empty where the machine doesn't say.
struct BoardInfo {
  std::string model;
  std::string l4t;         // "36.4.3"
  std::string power_mode;  // a Jetson's: "MAXN_SUPER (2)"
  bool container = false;
  bool wsl = false;

  std::string text() const;
};

BoardInfo read_board_info();

// The first line of a file below $SHAKEDOWN_SYSROOT, without the newline or NUL that ends it.
std::string read_system_line(const std::string& path);

}  // namespace shakedown
