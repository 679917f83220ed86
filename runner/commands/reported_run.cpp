#include "commands/reported_run.hpp"

#include <algorithm>
#include <limits>

#include <shakedown/number.hpp>
#include <shakedown/platform.hpp>

#include "commands/selection.hpp"
#include "machine/survey.hpp"
#include "run/foreign.hpp"
#include "support/escape.hpp"
#include "support/time.hpp"

namespace shakedown {
namespace {

constexpr double shortest_survey_timeout = 5;  // a short --timeout is meant for samples, not for waking the driver

}  // namespace

CommandLine running_command_line(const std::string& program, const std::string& summary) {
  CommandLine line = selecting_command_line(program, summary);
  line.option("device", "N|all", "the GPU to test (default: all)")
      .option("jobs", "N", "samples to run at once (default: one for each GPU)")
      .option("timeout", "SECONDS", "for each sample (default: 120; with --bench: 600)")
      .flag("require-gpu", "fail, rather than waive, if there is no GPU");
  return line;
}

RunOptions read_run_options(const CommandLine& line) {
  RunOptions options;
  options.selection = read_selection(line);
  if (const auto text = line.value("timeout")) options.timeout = parse_seconds("--timeout", *text, 1'000'000);
  if (const auto text = line.value("jobs")) options.jobs = parse_whole_number("--jobs", *text, 1, 256);
  if (const auto text = line.value("device"); text && *text != "all") {
    options.device = static_cast<int>(parse_whole_number("--device", *text, 0, std::numeric_limits<int>::max()));
  }
  options.require_gpu = line.has("require-gpu") || environment_requires_gpu();
  return options;
}

ReportedRun::ReportedRun(const CommandLine& line, RunOptions options, const std::string& runner)
    : files_(line, {options.as, options.expect, options.known_failures, options.selection.foreign_args}) {
  report.options = std::move(options);
  report.time = utc_now();
  style_.colour = terminal_.colour();
  style_.runner = runner;
}

int ReportedRun::perform(const std::function<void(Children&)>& steps) {
  int interruption = 0;
  try {
    Children children;
    steps(children);
  } catch (const Interrupted& interrupted) {
    interruption = interrupted.signal;
  }
  update_clock();
  terminal_.print("");  // takes the progress line away
  const bool saved = files_.save_final(report);
  terminal_.print(console_summary(report, style_));

  if (interruption != 0) return 128 + interruption;
  return report.is_green() && saved ? exit_passed : exit_failed;
}

std::vector<Program> ReportedRun::find_programs_and_gpus(Children& children) {
  const Selection& selection = report.options.selection;
  const double timeout = report.options.timeout_seconds();
  std::vector<Program> programs =
      selection.foreign ? discover_foreign(selection) : discover(children, selection, timeout);
  check_required_names(programs, report.options);
  const Survey survey = survey_machine(children, std::max(timeout, shortest_survey_timeout));
  report.machine = survey.machine;
  for (Program& program : programs) {
    if (survey.failure) program.verdict = survey.failure;  // each would only hang or crash in the same driver
  }
  return programs;
}

void ReportedRun::begin(std::size_t planned) {
  report.planned = planned;
  if (report.options.jobs == 0) report.options.jobs = chosen_devices(report.options, report.machine).size();
  terminal_.print(console_heading(report));
  files_.save_progress(report);
}

void ReportedRun::add(const Result& result) {
  report.add(result);
  terminal_.print(console_result(report, result, style_));
}

void ReportedRun::run(Children& children, const std::vector<Job>& jobs, Observer::Review review) {
  for (const Job& job : jobs) style_.name_width = std::max(style_.name_width, one_line(job.program->name).size());
  Observer observer;
  observer.review = std::move(review);
  observer.finished = [&](const Result& result) {
    update_clock();
    terminal_.print(console_result(report, result, style_));
  };
  observer.changed = [&] {
    update_clock();
    files_.save_progress(report);
  };
  observer.waiting = [&] {
    update_clock();
    terminal_.show_progress(console_progress(report));
  };
  run_jobs(children, jobs, report, observer);
}

void ReportedRun::update_clock() {
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace shakedown
