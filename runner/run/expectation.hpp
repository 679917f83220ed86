// What --expect demands of this machine: what a board's profile predicts, or what a good unit did.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "run/discover.hpp"

namespace shakedown {

class Expectation {
 public:
  // Reads `options.expect`, and throws a UsageError if that is no fit baseline. A board expects `own_samples`.
  Expectation(const RunOptions& options, const std::string& boards_folder, const std::vector<std::string>& own_samples);

  // A failure for each sample that is missing, and for fewer GPUs, SMs or memory.
  std::vector<Result> shortfalls(const std::vector<Program>& programs, const Machine& machine) const;
  std::vector<std::string> notes(const Machine& machine) const;
  // Fails a waiver where a pass was expected, and a pass that is too slow.
  void review(const Program& program, Result& result) const;

 private:
  void learn_from(const Report& good);
  bool expects_a_pass(const Program& program, int device) const;
  void check_hardware(const Machine& machine, std::vector<Result>& failures) const;
  void check_speed(Result& result) const;

  const RunOptions& options_;
  std::string name_;
  std::optional<DeviceFacts> board_;
  std::vector<DeviceFacts> gpus_;
  std::string power_mode_;
  std::set<std::string> samples_;
  std::set<SampleOnDevice> waived_;
  std::map<SampleOnDevice, Metric> speeds_;  // medians
};

}  // namespace shakedown
