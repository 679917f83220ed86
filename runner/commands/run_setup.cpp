#include "commands/run_setup.hpp"

#include <algorithm>
#include <limits>

#include <shakedown/number.hpp>
#include <shakedown/platform.hpp>

#include "commands/selection.hpp"
#include "machine/survey.hpp"
#include "run/foreign.hpp"
#include "run/plan.hpp"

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

std::vector<Program> find_programs_and_gpus(Children& children, Report& report) {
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

}  // namespace shakedown
