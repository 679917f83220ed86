#include <algorithm>
#include <chrono>
#include <limits>

#include <shakedown/number.hpp>
#include <shakedown/platform.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "escape.hpp"
#include "machine.hpp"
#include "preflight.hpp"
#include "report_files.hpp"
#include "schedule.hpp"
#include "selection.hpp"
#include "summary.hpp"
#include "terminal.hpp"

namespace shakedown {
namespace {

constexpr double shortest_survey_timeout = 5;  // a short --timeout is meant for samples, not for waking the driver

CommandLine run_command_line() {
  CommandLine line = selecting_command_line("shakedown run", "Run samples, each in its own process.");
  line.option("device", "N|all", "the GPU to test (default: all)")
      .option("jobs", "N", "samples to run at once (default: one for each GPU)")
      .option("repeat", "N", "run each sample N times")
      .option("timeout", "SECONDS", "for each sample (default: 120; with --bench: 600)")
      .flag("bench", "full sizes and timings, one sample at a time on each GPU")
      .flag("preflight", "first check that the default pools can reserve their addresses, and stop if not")
      .flag("require-gpu", "fail, rather than waive, if there is no GPU")
      .option("require", "CAPABILITY", "fail if a GPU lacks this; may be repeated");
  ReportFiles::add_options(line);
  return line;
}

RunOptions read_options(const CommandLine& line) {
  RunOptions options;
  options.selection = read_selection(line);
  if (const auto text = line.value("timeout")) options.timeout = parse_seconds("--timeout", *text, 1'000'000);
  if (const auto text = line.value("jobs")) options.jobs = parse_whole_number("--jobs", *text, 1, 256);
  if (const auto text = line.value("repeat"))
    options.repeat = static_cast<int>(parse_whole_number("--repeat", *text, 1, job_limit));
  if (const auto text = line.value("device"); text && *text != "all") {
    options.device = static_cast<int>(parse_whole_number("--device", *text, 0, std::numeric_limits<int>::max()));
  }
  options.bench = line.has("bench");
  options.preflight = line.has("preflight");
  options.require_gpu = line.has("require-gpu") || environment_requires_gpu();
  options.required = line.values("require");
  return options;
}

class RunCommand {
 public:
  RunCommand(const CommandLine& line, const std::string& runner) : files_(line) {
    report_.options = read_options(line);
    report_.time = utc_now();
    style_.colour = terminal_.colour();
    style_.runner = runner;
  }

  int run() {
    int interruption = 0;
    try {
      run_samples();
    } catch (const Interrupted& interrupted) {
      interruption = interrupted.signal;
    }
    update_clock();
    const std::vector<std::string> problems = files_.save_final(report_);
    terminal_.print(console_summary(report_, style_));
    for (const std::string& problem : problems) write_all(STDERR_FILENO, "shakedown: " + one_line(problem) + "\n");

    if (interruption != 0) return 128 + interruption;
    return summarize(report_.results).failed > 0 || !problems.empty() ? exit_failed : exit_passed;
  }

 private:
  void run_samples() {
    RunOptions& options = report_.options;
    Children children;
    std::vector<Program> programs = discover(children, options.selection, options.timeout_seconds());
    check_required_names(programs, options);
    const Survey survey = survey_machine(children, std::max(options.timeout_seconds(), shortest_survey_timeout));
    report_.machine = survey.machine;
    for (Program& program : programs) {
      if (survey.failure) program.failure = survey.failure;  // each would only hang or crash in the same driver
      style_.name_width = std::max(style_.name_width, one_line(program.name).size());
    }

    const std::vector<Job> jobs = plan_jobs(programs, options, report_.machine);
    const std::vector<Result> unmet = unmet_demands(programs, options, report_.machine);
    report_.planned = jobs.size() + unmet.size();
    if (options.jobs == 0) options.jobs = chosen_devices(options, report_.machine).size();
    terminal_.print(console_heading(report_));
    files_.save_progress(report_);

    Observer observer;
    observer.finished = [&](const Result& result) { terminal_.print(console_result(report_, result, style_)); };
    observer.changed = [&] {
      update_clock();
      files_.save_progress(report_);
    };
    observer.waiting = [&] {
      update_clock();
      terminal_.show_progress(console_progress(report_));
    };
    const auto add_failure = [&](const Result& failure) {
      report_.add(failure);
      observer.finished(failure);
    };

    for (const Result& failure : unmet) add_failure(failure);
    if (options.preflight && !survey.failure) {
      if (const auto failure = run_preflight(children, beside_runner("helpers/preflight"), options, report_.machine)) {
        ++report_.planned;
        return add_failure(*failure);
      }
    }
    run_jobs(children, jobs, report_, observer);
    report_.complete = true;
  }

  void update_clock() {
    report_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  ReportFiles files_;
  Terminal terminal_;  // after the files, since one of them may take standard output
  ConsoleStyle style_;
  Report report_;
};

}  // namespace

int run_command(int argc, const char* const* argv) {
  CommandLine line = run_command_line();
  line.parse(argc, argv);
  if (!line.has("help")) return RunCommand(line, argv[0]).run();
  Terminal().print(line.help() +
                   "\nExit code: 0 if nothing failed, 1 if anything did, 64 for bad usage, 128 + N after signal N.\n");
  return exit_passed;
}

}  // namespace shakedown
