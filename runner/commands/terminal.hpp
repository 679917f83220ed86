// Standard output: on a terminal, with a progress line below the others; in a pipe, plain lines only.
#pragma once

#include <string>

namespace shakedown {

class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { print(""); }

  bool colour() const { return colour_; }
  void print(const std::string& lines);
  void show_progress(const std::string& line);

 private:
  bool live_ = false;
  bool colour_ = false;
  bool showing_progress_ = false;
};

}  // namespace shakedown
