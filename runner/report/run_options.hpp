// What the user asked of a run.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <shakedown/result.hpp>

namespace shakedown {

// Two options of samples that the runner knows. They say how far a test goes, and have no bearing on its speed.
inline constexpr const char* seconds_option = "seconds";
inline constexpr const char* memory_option = "memory";

struct Selection {
  std::vector<std::string> folders;
  bool default_dir = true;
  std::vector<std::string> patterns;
  std::vector<std::string> excludes;
  bool foreign = false;           // the folders hold programs that don't follow the contract
  std::string foreign_args = {};  // a file
  std::vector<std::string> launcher = {};
  std::optional<std::vector<int>> waive_codes = {};  // as the user gave them
  bool simulate = false;                             // the folders hold samples that were built for the simulated GPU
};

struct RunOptions {
  std::string command = "run";
  Selection selection;
  std::string as;  // a board or a file, as the user gave it
  std::optional<double> timeout;
  std::size_t jobs = 0;      // 0 until the GPUs are counted
  std::vector<int> devices;  // empty: all
  std::optional<int> repeat;
  std::optional<double> duration;
  std::vector<std::string> expect;  // boards and files, as the user gave them
  double speed_tolerance = 10;      // percent
  std::string known_failures;       // a file
  bool bench = false;
  bool preflight = false;
  bool require_gpu = false;
  std::vector<std::string> required;
  std::map<std::string, std::size_t> sample_options;  // by name, for the samples that have them
  std::optional<double> burn_seconds;                 // of a burn-in, which runs each sample once
  std::optional<bool> cpu_load;  // of a burn-in. Unless the user chose, it is empty until the GPUs are known

  double timeout_seconds() const { return timeout.value_or(bench || selection.foreign ? 600 : 120); }
  bool needs_a_gpu() const { return require_gpu || !required.empty(); }
  double asked_seconds() const { return burn_seconds.value_or(duration.value_or(0)); }  // of a burn-in or a soak
  bool repeats() const { return duration || repeat > 1; }
};

}  // namespace shakedown
