#include "commands/reported_run.hpp"

#include <algorithm>

#include "commands/input_files.hpp"
#include "support/escape.hpp"
#include "support/time.hpp"

namespace shakedown {

ReportedRun::ReportedRun(const CommandLine& line, const std::string& runner) : files_(line, input_files(line)) {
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
