#include "run/discover.hpp"

#include <algorithm>
#include <map>

#include <shakedown/json.hpp>
#include <shakedown/text.hpp>

#include "process/warden.hpp"
#include "report/names.hpp"
#include "run/missing_part.hpp"
#include "run/program_files.hpp"
#include "run/simulation.hpp"
#include "support/bounded_log.hpp"

namespace shakedown {

struct DeclaredOption {
  std::string name;
  std::optional<std::size_t> limit;
};

void fields(Fields& field, DeclaredOption& option) {
  field("name", option.name, Saved::required);
  field("limit", option.limit);
}

namespace {

constexpr double longest_describe_seconds = 10;
constexpr std::size_t describes_at_once = 8;

void read_fields(const Json& description, Program& program) {
  constexpr double longest_timeout = 1e6;
  Fields field(&description, nullptr);
  field("needs", program.needs, Saved::required);
  field("uses_if_present", program.uses_if_present);
  field("topic", program.topic, Saved::required);
  field("summary", program.summary, Saved::required);
  field("timeout", program.timeout_seconds);
  program.timeout_seconds = std::clamp(program.timeout_seconds, 0.0, longest_timeout);
  field("needs_gpu_alone", program.needs_gpu_alone);
  field("simulated", program.simulated);
  if (program.simulated) program.needs_gpu_alone = false;  // Each process has a simulated GPU of its own.
  std::vector<DeclaredOption> options;
  field("options", options);
  for (const auto& [name, limit] : options) program.option_limits[name] = limit.value_or(SIZE_MAX);
}

void read_description(const Outcome& outcome, Program& program) {
  program.obstacle = judge_abnormal_end(outcome, "its --describe");
  if (program.obstacle) return;
  try {
    if (outcome.ending.code != 0) throw std::runtime_error(fmt::format("it exited with {}", outcome.ending.code));
    read_fields(parse_json(outcome.output), program);
  } catch (const std::exception& error) {
    Result& failure = program.obstacle.emplace();
    failure.fail(Cause::no_verdict, "its --describe gave no description: " + shortened(error.what(), 400));
    failure.log = outcome.output + outcome.errors;
  }
}

}  // namespace

const Result* Program::obstacle_on(int device) const {
  if (obstacle) return &*obstacle;
  const auto found = obstacles_by_device.find(device);
  return found == obstacles_by_device.end() ? nullptr : &found->second;
}

std::vector<Program> find_samples(const Selection& selection, std::vector<std::string>& notes) {
  if (selection.default_dir && !std::filesystem::exists(selection.folders.front())) {
    const std::string& folder = selection.folders.front();
    throw UsageError(selection.simulate ? missing_simulated_part_text(folder)
                                        : missing_part_text("the folder of samples", folder));
  }
  const std::vector<ProgramFile> files = find_program_files(selection.folders, Depth::folder_alone, notes);
  std::map<std::string, int> namesakes;
  for (const ProgramFile& file : files) ++namesakes[file.path.filename()];
  std::map<std::string, std::string> paths;
  std::vector<SampleName> names;
  for (const ProgramFile& file : files) {
    names.push_back({namesakes[file.path.filename()] == 1 ? file.path.filename() : file.path});
    paths[names.back().name] = file.path;
  }

  std::vector<Program> programs;
  for (const std::string& name : select_names(names, selection)) programs.push_back({{name}, paths.at(name)});
  return programs;
}

void ask_for_descriptions(Children& children, const RunOptions& options, std::vector<Program>& programs) {
  const Selection& selection = options.selection;
  const double timeout = std::min(options.timeout_seconds(), longest_describe_seconds);
  std::vector<Command> commands;
  commands.reserve(programs.size());
  for (const Program& program : programs)
    commands.push_back({{program.path, "--describe"}, {}, timeout, /*errors_apart=*/true});
  const std::vector<Outcome> outcomes = children.run_all(commands, describes_at_once);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    // Only a launcher that the program can't start without, such as qemu. Others may add to its output.
    const bool needs_launcher = outcomes[i].ending.kind == Ending::Kind::not_started && !selection.launcher.empty();
    commands[i].argv.insert(commands[i].argv.begin(), selection.launcher.begin(), selection.launcher.end());
    read_description(needs_launcher ? children.run_all({commands[i]}, 1).front() : outcomes[i], programs[i]);
  }
}

}  // namespace shakedown
