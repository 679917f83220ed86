// What the user's files demand of a run. A report saves them, so that it can be judged again without those files.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <shakedown/facts.hpp>
#include <shakedown/result.hpp>

namespace shakedown {

struct KnownFailure {
  std::string sample;  // a name or a glob
  std::string reason;
  std::optional<Cause> cause;
  std::optional<int> device;
};

// What one sample, or one check of the sensors, came to on one GPU of a good unit.
struct GoodResult {
  std::string sample;
  int device = 0;
  std::string family = {};
  bool waived = false;
  int workload = 0;
  std::map<std::string, std::size_t> sizes = {};
  std::optional<Metric> speed = {};       // the median of its attempts
  double spread = 0;                      // of the readings behind that speed
  bool gpu_clock = false;                 // whether those were by events
  double memory_tested = 0;               // MiB
  double lanes = 0;                       // of the PCIe link under load
  std::size_t nvlinks = 0;                // that were up
  std::vector<std::string> sensors = {};  // that this check watched
  std::size_t cores = 0;                  // that the CPU load ran on
};

// One --expect: a board's profile, or a good unit's report.
struct Expectation {
  std::string name;
  std::string command;  // that the good unit ran. Empty for a board
  std::vector<DeviceFacts> gpus;
  std::string driver_build;
  std::string power_mode;
  bool bench = false;
  double speed_tolerance = 0;  // percent
  double duration = 0;         // that a burn-in or a soak was asked to last
  double seconds = 0;          // that it lasted
  int repeat = 0;              // 0 with --bench, where repeats serve only to find the median speed
  bool has_foreign_args = false;
  std::map<std::string, std::size_t> sample_options;
  std::vector<GoodResult> results;

  bool is_board() const { return command.empty(); }
};

struct Demands {
  std::vector<Expectation> expectations;
  std::vector<KnownFailure> known_failures;
};

}  // namespace shakedown
