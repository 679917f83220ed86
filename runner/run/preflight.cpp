#include "run/preflight.hpp"

#include "run/schedule.hpp"

namespace shakedown {

std::optional<Result> run_preflight(Children& children, const Program& helper, const RunOptions& options,
                                    const Machine& machine) {
  const std::vector<Program> programs{helper};
  // A run of its own, without the user's demands: those are for the samples.
  Report trial;
  trial.options.device = options.device;
  trial.options.selection.launcher = options.selection.launcher;
  trial.options.timeout = options.timeout;
  trial.options.jobs = chosen_devices(options, machine).size();
  run_jobs(children, plan_jobs(programs, trial.options, machine), trial, {});
  for (const Result& result : trial.results) {
    if (result.status == Status::failed) return result;
  }
  return std::nullopt;
}

}  // namespace shakedown
