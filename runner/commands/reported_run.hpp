// What `run`, `burn` and `audit` share: the steps of a run, its progress on the console, and its report's files.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands/outputs.hpp"
#include "commands/terminal.hpp"
#include "formats/console.hpp"
#include "report/record_log.hpp"
#include "report/recorder.hpp"
#include "run/schedule.hpp"
#include "run/simulation.hpp"

namespace shakedown {

inline constexpr const char* run_exit_codes =
    "\nExit code: 0 if nothing failed, 1 if anything did, 64 for bad usage, 128 + N after signal N.\n";

// What a command adds to the running of its jobs.
struct RunHooks {
  std::function<void(FinishedJob&)> complete_record = [](FinishedJob& /*job*/) {};
  std::function<void(const JobProgress&)> progressed = [](const JobProgress& /*progress*/) {};
  std::function<void()> waiting = [] {};
};

class ReportedRun {
 public:
  using ReadOptions = RunOptions (*)(const CommandLine& line);

  // Selects the programs, marks the outputs incomplete, and reads the demands. Throws a UsageError.
  ReportedRun(const CommandLine& line, const std::string& runner, const char* command, ReadOptions read_options);

  // Calls `steps`, saves and prints the report however they end, and returns the exit code. If they throw, the
  // report notes why, and the exception goes on.
  int perform(const std::function<void(Children&)>& steps);

  // The steps, in their order.
  void survey(Children& children);  // asks the programs what they are, and the machine what it has
  void begin(std::size_t planned);
  void run(Children& children, const std::vector<Job>& jobs, const RunHooks& hooks = {});
  void add_check(const std::string& name, Record record);  // one of the runner's own
  void close(Children& children);  // Asks the machine once more. Only then is the report complete.

  std::chrono::steady_clock::time_point start() const { return start_; }

  Report report;
  std::vector<Program> programs;
  std::optional<Injection> injection;

 private:
  std::exception_ptr select(const CommandLine& line, const char* command, ReadOptions read_options);
  void read_demands(const CommandLine& line);
  Machine survey_machine(Children& children) const;
  Next record(FinishedJob finished);
  void judge_all();
  void update_clock();
  void save_and_print();
  bool finish();  // Returns whether all files were saved.

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::exception_ptr refusal_;  // It is thrown once the outputs are marked.
  Outputs outputs_;
  Terminal terminal_;  // after the outputs, since one of them may take standard output
  std::optional<ProgressFile> progress_;
  std::optional<Simulation> simulation_;
  Recorder recorder_{report};
  ConsoleStyle style_;
  double saved_at_ = 0;
  bool has_new_figures_ = false;
  std::set<SampleOnDevice> printed_checks_;
  std::string unprinted_;  // Results are printed once they are saved, since printing may wait for a reader.
};

}  // namespace shakedown
