// A run as it is saved: format 1.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <shakedown/facts.hpp>
#include <shakedown/result.hpp>

namespace shakedown {

struct Selection {
  std::string samples_dir;
  bool default_dir = true;
  std::vector<std::string> patterns;
  std::vector<std::string> excludes;
};

struct RunOptions {
  std::string command = "run";
  Selection selection;
  std::string as;  // a board or a file, as the user gave it
  std::optional<double> timeout;
  std::size_t jobs = 0;       // 0 until the GPUs are counted
  std::optional<int> device;  // empty: all
  int repeat = 1;
  bool bench = false;
  bool preflight = false;
  bool require_gpu = false;
  std::vector<std::string> required;

  double timeout_seconds() const { return timeout.value_or(bench ? 600 : 120); }
};

struct Machine {
  std::string host;
  std::string architecture;
  std::vector<DeviceFacts> devices;
  std::string gpu_problem;       // why there are no devices
  bool driver_is_stuck = false;  // it hung or crashed when it was asked
  std::string emulating;         // a board's name
  std::vector<std::string> emulation_notes;
};

struct Running {
  std::string sample;
  int device = 0;
  int attempt = 1;
};

struct Report {
  bool complete = false;
  std::string time;  // of the start, in UTC
  double seconds = 0;
  RunOptions options;
  Machine machine;
  std::size_t planned = 0;
  std::vector<Result> results;
  std::vector<Running> running;

  // Once the report is large, later results are kept with less text, so that memory stays bounded.
  void add(Result result);
  std::string json() const;

 private:
  std::string results_json_;  // the report is saved after every result, and each is encoded only once
};

// A result can be about one of the runner's own checks. Its name is then in brackets: "(require nvrtc)".
inline std::string check_name(const std::string& check) { return "(" + check + ")"; }
inline bool is_check_name(const std::string& name) {
  return name.size() > 2 && name.front() == '(' && name.back() == ')';
}

std::string utc_now();

}  // namespace shakedown
