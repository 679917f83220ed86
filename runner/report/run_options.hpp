// What the user asked of a run.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct Selection {
  std::string samples_dir;
  bool default_dir = true;
  std::vector<std::string> patterns;
  std::vector<std::string> excludes;
  bool foreign = false;           // the folder holds programs that don't follow the contract
  std::string foreign_args = {};  // a file
  std::vector<std::string> launcher = {};
};

struct RunOptions {
  std::string command = "run";
  Selection selection;
  std::string as;  // a board or a file, as the user gave it
  std::optional<double> timeout;
  std::size_t jobs = 0;       // 0 until the GPUs are counted
  std::optional<int> device;  // empty: all
  std::optional<int> repeat;
  std::optional<double> duration;
  std::string expect;           // a board or a file, as the user gave it
  double speed_tolerance = 10;  // percent
  std::string known_failures;   // a file
  bool bench = false;
  bool preflight = false;
  bool require_gpu = false;
  std::vector<std::string> required;

  double timeout_seconds() const { return timeout.value_or(bench || selection.foreign ? 600 : 120); }
  bool repeats() const { return duration || repeat > 1; }
};

}  // namespace shakedown
