#include "preflight.hpp"

#include "schedule.hpp"

namespace shakedown {

std::optional<Result> run_preflight(Children& children, const std::string& helper, const RunOptions& options,
                                    const Machine& machine) {
  std::vector<Program> programs(1);
  programs.front().name = check_name("preflight");
  programs.front().path = helper;

  // A run of its own, without the user's demands: those are for the samples.
  Report trial;
  trial.options.device = options.device;
  trial.options.timeout = options.timeout;
  trial.options.jobs = chosen_devices(options, machine).size();
  run_jobs(children, plan_jobs(programs, trial.options, machine), trial, {});
  for (const Result& result : trial.results) {
    if (result.status == Status::failed) return result;
  }
  return std::nullopt;
}

}  // namespace shakedown
