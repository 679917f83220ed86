// What `run` and `audit` share: options, the survey of the machine, progress on the console, and the report's files.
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

// With the options that `read_run_options` reads.
CommandLine running_command_line(const std::string& program, const std::string& summary);
RunOptions read_run_options(const CommandLine& line);

class ReportedRun {
 public:
  ReportedRun(const CommandLine& line, RunOptions options, const std::string& runner);

  // Calls `steps`, saves and prints the report however they end, and returns the exit code.
  int perform(const std::function<void(Children&)>& steps);

  // The steps, in their order.
  std::vector<Program> find_programs_and_gpus(Children& children);
  void begin(std::size_t planned);
  void add(const Result& result);  // of one of the runner's own checks
  void run(Children& children, const std::vector<Job>& jobs, Observer::Review review);

  Report report;

 private:
  void update_clock();

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  ReportFiles files_;
  Terminal terminal_;  // after the files, since one of them may take standard output
  ConsoleStyle style_;
};

}  // namespace shakedown
