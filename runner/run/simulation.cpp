#include "run/simulation.hpp"

#include <filesystem>

#include <shakedown/json.hpp>
#include <shakedown/platform.hpp>
#include <shakedown/text.hpp>

#include "machine/survey.hpp"
#include "process/warden.hpp"

namespace shakedown {

Environment Simulation::environment() const {
  constexpr const char* gpus_variable = "SHAKEDOWN_SIM_GPUS";
  Environment changes;
  if (environment_text(gpus_variable).empty()) changes.emplace_back(gpus_variable, "2");  // so that peerAccess runs
  if (board) changes.emplace_back(board_facts_variable, facts_text(*board));
  return changes;
}

Machine Simulation::survey(Children& children, double timeout_seconds) const {
  if (!std::filesystem::exists(helper)) throw UsageError(missing_simulated_part_text(helper));
  Command command{{helper}, {}, timeout_seconds, /*errors_apart=*/true, /*output_limit=*/std::size_t{1} << 20};
  command.environment = environment();
  const Outcome outcome = children.run_all({command}, 1).front();
  if (const auto failure = judge_abnormal_end(outcome, "the simulator")) throw std::runtime_error(failure->message);
  if (outcome.ending.code != 0) {
    const std::string why = "the simulator won't start: " + outcome.errors.substr(0, outcome.errors.find('\n'));
    if (outcome.ending.code == exit_usage) throw UsageError(why);
    throw std::runtime_error(why);
  }

  Machine machine = describe_host();
  machine.devices = parse_json(outcome.output).get<std::vector<DeviceFacts>>();
  if (!board) return machine;
  machine.emulating = board->name;
  machine.emulation_notes = {"Samples waive by the board's profile. The simulated GPU itself is unchanged."};
  for (DeviceFacts& gpu : machine.devices) gpu.emulated_board = std::make_shared<const DeviceFacts>(*board);
  return machine;
}

void refuse_other_kind(const std::vector<Program>& programs, bool simulate) {
  for (const Program& program : programs) {
    if (program.obstacle || program.simulated == simulate) continue;
    throw UsageError(program.path + (simulate ? " was built for a real GPU, so --simulate can't run it"
                                              : " was built for the simulated GPU, and only 'run --simulate' runs it"));
  }
}

std::string missing_simulated_part_text(const std::string& path) {
  return fmt::format(
      "{} is missing. To build the simulated samples, run './quickstart build --simulate' in a "
      "checkout of Shakedown, and use build/bin/shakedown.",
      path);
}

}  // namespace shakedown
