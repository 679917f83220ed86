#include "commands/reported_run.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <utility>

#include <shakedown/text.hpp>

#include "board/catalog.hpp"
#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "commands/report_formats.hpp"
#include "formats/exec_report.hpp"
#include "judge/checks.hpp"
#include "judge/judge.hpp"
#include "machine/survey.hpp"
#include "report/names.hpp"
#include "run/demand_files.hpp"
#include "run/foreign.hpp"
#include "support/escape.hpp"
#include "support/time.hpp"

namespace shakedown {
namespace {

constexpr double shortest_survey_timeout = 5;  // A short --timeout is meant for samples, not for waking the driver.
constexpr int most_measurements = 3;

}  // namespace

ReportedRun::ReportedRun(const CommandLine& line, const std::string& runner, const char* command,
                         ReadOptions read_options)
    : refusal_(select(line, command, read_options)),
      outputs_(line, input_files(line), formats_of(report, command)),
      style_{terminal_.colour(), report.options.burn_seconds ? errors_check.size() : 0, runner} {
  if (refusal_) std::rethrow_exception(refusal_);
  if (OutputFile* file = outputs_.replaceable_file("json")) progress_.emplace(*file);
  read_demands(line);
}

// In `run --json *.json`, the later files are taken for samples. No file may be touched for such a command line.
std::exception_ptr ReportedRun::select(const CommandLine& line, const char* command, ReadOptions read_options) {
  utsname system{};
  uname(&system);
  report.time = utc_now();
  report.machine.host = system.nodename;
  std::exception_ptr refusal;
  try {
    const Selection& selection = (report.options = read_options(line)).selection;
    programs =
        selection.foreign ? find_foreign_programs(selection, report.notes) : find_samples(selection, report.notes);
  } catch (const NothingSelected&) {
    throw;
  } catch (const std::exception&) {
    refusal = std::current_exception();
  }
  report.options.command = command;
  return refusal;
}

void ReportedRun::read_demands(const CommandLine& line) {
  RunOptions& options = report.options;
  if (options.selection.simulate) {
    simulation_ = Simulation{beside_runner("helpers/simulated_gpus"), {}};
    if (!options.as.empty()) simulation_->board = find_profile_to_run(beside_runner("boards"), options.as).gpu();
  } else if (!options.as.empty()) {
    injection = injection_for(options.as);
  }
  if (!options.known_failures.empty()) report.demands.known_failures = read_known_failures(options.known_failures);
  const std::vector<GoodUnit> units = read_good_units(options);
  for (const GoodUnit& unit : units) unit.impose_on(report);
  for (const GoodUnit& unit : units)
    options.bench = options.bench || unit.expectation.bench;  // to measure all that it did
  if (!options.burn_seconds) refuse_idle_tolerance(line, units);
}

int ReportedRun::perform(const std::function<void(Children&)>& steps) {
  int interruption = 0;
  try {
    Children children;
    steps(children);
  } catch (const Interrupted& interrupted) {
    interruption = interrupted.signal;
    report.interrupted = true;
  } catch (const std::exception& error) {
    report.complete = false;
    report.interrupted = true;
    report.notes.push_back(std::string("The run was stopped by an error: ") + error.what());
    if (report.planned == 0) {  // Nothing has begun, so there is nothing to show.
      outputs_.save_files();
    } else {
      finish();
    }
    throw;
  }
  const bool saved = finish();

  if (interruption != 0) return 128 + interruption;
  return report.is_green() && saved ? exit_passed : exit_failed;
}

Machine ReportedRun::survey_machine(Children& children) const {
  const double timeout = std::max(report.options.timeout_seconds(), shortest_survey_timeout);
  return simulation_ ? simulation_->survey(children, timeout) : shakedown::survey_machine(children, timeout);
}

void ReportedRun::survey(Children& children) {
  const Selection& selection = report.options.selection;
  Machine& machine = report.machine;
  if (injection && injection->board)
    emulate(*injection->board, machine);  // so that even a report that ends here says so
  if (!selection.foreign) ask_for_descriptions(children, report.options, programs);
  refuse_other_kind(programs, selection.simulate);
  check_required_names(programs, report.options);
  report.samples.assign(programs.begin(), programs.end());
  for (const std::string& own : split(selection.default_dir ? SHAKEDOWN_SAMPLES : "", ' ')) {
    if (is_selected(selection, {own}) && report.sample(own) == nullptr) report.absent_samples.push_back(own);
  }
  if (selection.patterns.empty() && selection.excludes.empty()) {
    for (const std::string& note : unmatched_entries(report.demands.known_failures, report.samples))
      report.notes.push_back(note);
  }

  machine = survey_machine(children);
  if (injection && injection->board) {
    injection->adapt_to(machine);
    emulate(*injection->board, machine);
  }
  if (!simulation_) read_gpu_serials(children, machine);
  for (Program& program : programs) {
    program.injection = injection;
    if (simulation_) program.environment = simulation_->environment();
    if (!machine.answered) program.obstacle = machine.failure;  // Each would only hang or crash in the same driver.
    if (program.foreign) check_foreign_needs(report.options, machine, program);
  }
}

void ReportedRun::begin(std::size_t planned) {
  if (report.options.jobs == 0) report.options.jobs = report.devices().size();
  for (const Program& program : programs)
    style_.name_width = std::max(style_.name_width, one_line(program.name).size());
  unprinted_ += console_heading(report);
  judge_all();
  report.planned = planned + report.results.size();
  outputs_.save_files();  // By now, they can describe the machine.
  save_and_print();
}

void ReportedRun::run(Children& children, const std::vector<Job>& jobs, const RunHooks& hooks) {
  for (const Job& job : jobs) style_.name_width = std::max(style_.name_width, one_line(job.program->name).size());
  Observer observer;
  observer.finished = [&](FinishedJob finished) {
    hooks.complete_record(finished);
    return record(std::move(finished));
  };
  observer.starting = [&] { save_and_print(); };
  observer.progressed = [&](const JobProgress& progress) {
    const Job& job = progress.job;
    for (const Metric& figure : progress.figures)
      report.history.add(job.device, job.program->name, report.seconds, figure);
    has_new_figures_ = true;
    hooks.progressed(progress);
  };
  observer.waiting = [&] {
    update_clock();
    hooks.waiting();
    // A lock-up leaves no time to save, and its last seconds are the ones that matter.
    const bool is_due = (has_new_figures_ || report.options.burn_seconds) &&
                        report.seconds >= saved_at_ + seconds_between_saves(report);
    if (is_due || !unprinted_.empty()) save_and_print();
    terminal_.show_progress(console_progress(report));
  };
  run_jobs(children, jobs, report, observer);
}

Next ReportedRun::record(FinishedJob finished) {
  update_clock();
  Record& record = finished.record;
  if (injection && injection->board) record.reported.log += refusals_text(finished.counters);
  const Verdict verdict = judge_record(record, report, report.demands);
  // A host has slow moments, so a benchmark fails only if it stays slow. A burn-in is long enough to trust at once.
  const auto is_too_slow = [](const Reason& one) {
    return one.demand == speed_demand && one.state == Reason::State::unmet;
  };
  if (std::any_of(verdict.reasons.begin(), verdict.reasons.end(), is_too_slow) && !report.options.burn_seconds &&
      record.measurement < most_measurements) {
    return Next::measure_again;
  }
  unprinted_ += console_result(report, verdict, style_);
  recorder_.append(std::move(record), verdict);
  // These would fill a soak with no work for the GPU, many times a second.
  const bool is_idle =
      (verdict.status == Status::waived && verdict.attempt == 1) || is_failure_of_machine(report, verdict);
  return is_idle ? Next::leave_out_of_a_soak : Next::go_on;
}

void ReportedRun::add_check(const std::string& name, Record check) {
  check.reported.sample = name;
  ++report.planned;
  record({{}, std::move(check)});
}

// A GPU that has disappeared can look harmless: like a waiver, a known failure, or a foreign program's exit code 0.
void ReportedRun::close(Children& children) {
  const Machine& before = report.machine;
  if (report.total().failed == 0 && (before.failure || !before.devices.empty())) {
    const std::optional<Result> loss = loss_between(before, before.failure ? before : survey_machine(children));
    if (loss) add_check(check_name("machine"), {*loss});
  }
  report.complete = true;
}

void ReportedRun::judge_all() {
  report.results = judge(report, report.demands);
  for (const Verdict& verdict : report.results) {
    if (verdict.record || !printed_checks_.insert({verdict.sample, verdict.device}).second) continue;
    unprinted_ += console_result(report, verdict, style_);
  }
}

bool ReportedRun::finish() {
  update_clock();
  judge_all();
  report.planned = std::max(report.complete ? 0 : report.planned, report.total().total());
  terminal_.print("");  // takes the progress line away
  const bool saved = outputs_.save();
  if (saved && progress_) progress_->remove_log(report);
  terminal_.print(unprinted_ + console_summary(report, style_));
  return saved;
}

void ReportedRun::save_and_print() {
  update_clock();
  if (progress_) outputs_.attempt([&] { progress_->save(report); });
  saved_at_ = report.seconds;
  has_new_figures_ = false;
  if (!unprinted_.empty()) terminal_.print(std::exchange(unprinted_, ""));
}

void ReportedRun::update_clock() { report.seconds = seconds_since(start_); }

}  // namespace shakedown
