#include "run/preflight.hpp"

#include "run/launcher.hpp"

namespace shakedown {

std::optional<Result> run_preflight(Children& children, const Program& helper, const RunOptions& options,
                                    const Machine& machine) {
  const std::vector<Program> programs{helper};
  RunOptions plain;  // the user's other options are for the samples
  plain.devices = options.devices;
  plain.selection.launcher = options.selection.launcher;
  plain.timeout = options.timeout;
  Launcher launcher(children, plain, machine);
  const std::vector<Job> jobs = plan_jobs(programs, plain, machine);
  for (const FinishedJob& finished : run_each(launcher, jobs, jobs.size())) {
    if (finished.result.status == Status::failed) return finished.result;
  }
  return std::nullopt;
}

}  // namespace shakedown
