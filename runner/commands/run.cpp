#include <algorithm>
#include <cstdint>
#include <thread>

#include <shakedown/number.hpp>
#include <shakedown/text.hpp>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "commands/report_formats.hpp"
#include "commands/reported_run.hpp"
#include "judge/judge.hpp"
#include "process/command_words.hpp"
#include "run/missing_part.hpp"

namespace shakedown {
namespace {

CommandLine run_command_line() {
  CommandLine line = running_command_line("shakedown run", "Run samples, each in its own process.");
  line.option("repeat", "N", "run each sample N times")
      .option("duration", "TIME", "repeat them for that long, such as 30m or 8h")
      .option("option", "NAME=N", "give --NAME N to the samples that have that option; may be repeated")
      .option("known-failures", "FILE", "failures that stay visible, and don't fail the run")
      .option("foreign", "DIR",
              "run the programs below that folder, and judge them by their exit codes; may be repeated")
      .option("waive-codes", "LIST",
              "with --foreign, the exit codes that mean WAIVED, or none (default: 77; NVIDIA's samples need 2,77)")
      .option("foreign-args", "FILE",
              "with --foreign, the programs' arguments, as in the test_args.json of NVIDIA's samples")
      .option("launcher", "PREFIX", "start each sample through this, such as qemu-aarch64 or compute-sanitizer")
      .flag("bench", "full sizes and timings, one sample at a time on each GPU")
      .flag("simulate", "run the samples on the simulated GPU, which checks every access, and has no speed")
      .flag("preflight", "first check that the default pools can reserve their addresses, and stop if not")
      .option("as", "BOARD", "cut the GPU down to that board, or to the profile in that file (default: $SHAKEDOWN_AS)");
  add_expect_options(line, "how far below the good unit's speed is allowed");
  add_format_options(line);
  return line;
}

// An empty name is most likely a script's unset variable, and must not turn a check off.
std::string named_input(const CommandLine& line, const std::string& option) {
  if (line.value(option) == "") throw UsageError(fmt::format("--{} was given an empty name", option));
  return line.value(option).value_or("");
}

void read_foreign_options(const CommandLine& line, Selection& selection) {
  selection.foreign = !line.values("foreign").empty();
  for (const char* option : {"foreign-args", "waive-codes"}) {
    if (!selection.foreign && !line.values(option).empty())
      throw UsageError(fmt::format("--{} needs --foreign DIR", option));
  }
  if (!selection.foreign) return;
  if (!selection.default_dir) throw UsageError("--foreign and --samples-dir can't be used together");
  selection.folders = distinct_names(line, "foreign");
  selection.default_dir = false;
  selection.foreign_args = named_input(line, "foreign-args");
  if (const auto codes = line.value("waive-codes")) {
    selection.waive_codes = *codes == "none" ? std::vector<int>() : parse_numbers("--waive-codes", {*codes}, 1, 255);
  }
}

void read_simulate_option(const CommandLine& line, RunOptions& options) {
  Selection& selection = options.selection;
  selection.simulate = line.has("simulate");
  if (!selection.simulate) return;
  const std::pair<bool, const char*> conflicts[] = {
      {options.needs_a_gpu(), "--require-gpu, --require or SHAKEDOWN_REQUIRE_GPU"},
      {!options.expect.empty(), "--expect"},
      {options.bench, "--bench"},
      {options.preflight, "--preflight"},
      {selection.foreign, "--foreign"}};
  for (const auto& [is_given, name] : conflicts) {
    if (is_given) throw UsageError(fmt::format("--simulate can't be used with {}, which needs a real GPU", name));
  }
  if (selection.default_dir) selection.folders = {beside_runner("simulated")};
  if (line.values("device").empty()) options.devices = {0};  // The simulated GPUs are all alike.
  if (options.jobs == 0) options.jobs = std::max(std::thread::hardware_concurrency(), 1U);
}

RunOptions read_options(const CommandLine& line) {
  RunOptions options = read_run_options(line);
  if (const auto text = line.value("repeat")) {
    options.repeat = static_cast<int>(parse_whole_number("--repeat", *text, 1, 1'000'000'000));
  }
  if (const auto text = line.value("duration")) options.duration = parse_duration("--duration", *text);
  read_expect_options(line, options);
  for (const std::string& word : line.values("option")) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError(fmt::format("--option takes NAME=N, not '{}'", word));
    const std::string name = word.substr(0, equals);
    const std::size_t value = parse_whole_number("--option " + name, word.substr(equals + 1), 1, SIZE_MAX);
    if (options.sample_options.emplace(name, value).first->second != value) {
      throw UsageError(fmt::format("--option {} was given several values", name));
    }
  }
  options.known_failures = named_input(line, "known-failures");
  read_foreign_options(line, options.selection);
  if (line.value("launcher")) options.selection.launcher = command_words("--launcher", named_input(line, "launcher"));
  options.bench = line.has("bench");
  options.preflight = line.has("preflight");
  options.as = wanted_board(line);
  read_simulate_option(line, options);
  return options;
}

// Tries the default pools' reservations once on each GPU. A GPU with no pools, or no GPU, is no failure.
bool passes_preflight(Children& children, ReportedRun& run) {
  if (!run.report.machine.answered) return true;  // Every sample fails for that already.
  std::vector<Program> helper{{{check_name("preflight")}, beside_runner("helpers/preflight")}};
  if (!std::filesystem::exists(helper.front().path))
    throw std::runtime_error(missing_part_text("the helper", helper.front().path));
  helper.front().injection = run.injection;
  RunOptions plain;  // The user's other options are for the samples.
  plain.selection.launcher = run.report.options.selection.launcher;
  plain.timeout = run.report.options.timeout;
  Launcher launcher(children, plain, run.report.machine);
  const std::vector<Job> jobs = plan_jobs(helper, run.report);
  for (const FinishedJob& finished : run_each(launcher, jobs, jobs.size())) {
    if (own_result(finished.record, {}).status != Status::failed) continue;
    run.add_check(helper.front().name, finished.record);
    return false;
  }
  return true;
}

void run_samples(Children& children, ReportedRun& run) {
  const RunOptions& options = run.report.options;
  run.survey(children);
  give_options(options, run.programs);
  const std::vector<Job> jobs = plan_jobs(run.programs, run.report);
  run.begin(jobs.size() * (options.duration ? 1 : options.repeat.value_or(1)));
  if (options.preflight && !passes_preflight(children, run)) return;
  run.run(children, jobs);
  run.close(children);
}

}  // namespace

int run_command(int argc, const char* const* argv) {
  CommandLine line = run_command_line();
  line.parse(argc, argv, run_exit_codes);
  ReportedRun run(line, argv[0], "run", read_options);
  return run.perform([&](Children& children) { run_samples(children, run); });
}

}  // namespace shakedown
