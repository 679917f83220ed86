// What `run` and `audit` share: progress on the console, and the report's files.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "commands/report_files.hpp"
#include "commands/terminal.hpp"
#include "formats/console.hpp"
#include "run/schedule.hpp"

namespace shakedown {

class ReportedRun {
 public:
  // Construct it before anything else can fail or hang, and only then fill in `report.options`.
  ReportedRun(const CommandLine& line, const std::string& runner);

  // Calls `steps`, saves and prints the report however they end, and returns the exit code. If they throw, the
  // report notes why, and the exception goes on.
  int perform(const std::function<void(Children&)>& steps);

  // The steps, in their order.
  void begin(std::size_t planned);
  void add(const Result& result);  // of one of the runner's own checks
  void run(Children& children, const std::vector<Job>& jobs, Observer::Review review);

  Report report;

 private:
  void update_clock();
  void note(const Result& result);
  void save_and_print();
  bool finish();  // Returns whether all files were saved.

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  ReportFiles files_;
  Terminal terminal_;  // after the files, since one of them may take standard output
  ConsoleStyle style_;
  std::string unprinted_;  // Results are printed once they are saved, since printing may wait for a reader.
};

}  // namespace shakedown
