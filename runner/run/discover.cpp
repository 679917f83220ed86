#include "run/discover.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include <shakedown/json.hpp>
#include <shakedown/suggest.hpp>
#include <shakedown/text.hpp>

#include "process/abnormal_end.hpp"
#include "support/bounded_log.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr double longest_describe_seconds = 10;
constexpr std::size_t describes_at_once = 8;

bool matches(const std::string& pattern, const std::string& name) {
  if (pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
  const std::size_t run = name.rfind(".run");  // a foreign program's name stands for all its runs
  return run != std::string::npos && matches(pattern, name.substr(0, run));
}

std::vector<std::string> programs_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (is_program(*entry)) names.push_back(entry->path().filename());
  }
  if (error) throw UsageError(format("can't read the samples folder '{}': {}", folder, error.message()));
  if (names.empty()) throw UsageError(format("the samples folder '{}' holds no executable file", folder));
  return names;
}

void read_description(const Outcome& outcome, Program& program) {
  program.verdict = judge_abnormal_end(outcome, "its --describe");
  if (program.verdict) return;
  try {
    if (outcome.ending.code != 0) throw std::runtime_error(format("it exited with {}", outcome.ending.code));
    const Json description = parse_json(outcome.output);
    description.at("needs").get_to(program.needs);
    if (description.contains("uses_if_present")) description["uses_if_present"].get_to(program.uses_if_present);
    description.at("topic").get_to(program.topic);
    description.at("summary").get_to(program.summary);
  } catch (const std::exception& error) {
    Result& failure = program.verdict.emplace();
    failure.fail(Cause::no_verdict, "its --describe gave no description: " + shortened(error.what(), 400));
    failure.log = outcome.output + outcome.errors;
  }
}

}  // namespace

bool is_program(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (matches_any({".*", "*.so", "*.so.*", "*.a", "*.dll", "*.dylib"}, name)) return false;
  std::error_code error;
  const fs::file_status status = entry.status(error);
  if (status.type() == fs::file_type::not_found) return true;  // a dangling link must fail, not vanish
  const fs::perms executable = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  return fs::is_regular_file(status) && (status.permissions() & executable) != fs::perms::none;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return matches(pattern, name); });
}

bool is_selected(const Selection& selection, const std::string& name) {
  return (selection.patterns.empty() || matches_any(selection.patterns, name)) &&
         !matches_any(selection.excludes, name);
}

bool Program::has_need(const std::string& need) const {
  return std::find(needs.begin(), needs.end(), need) != needs.end();
}

std::vector<std::string> select_names(const std::vector<std::string>& names, const Selection& selection) {
  for (const std::vector<std::string>* patterns : {&selection.patterns, &selection.excludes}) {
    for (const std::string& pattern : *patterns) {
      if (std::none_of(names.begin(), names.end(), [&](const std::string& name) { return matches(pattern, name); })) {
        throw UsageError(format("no sample matches '{}'.{}", pattern, suggestion(pattern, names)));
      }
    }
  }
  std::vector<std::string> selected;
  std::copy_if(names.begin(), names.end(), std::back_inserter(selected),
               [&](const std::string& name) { return is_selected(selection, name); });
  if (selected.empty()) throw UsageError("--exclude leaves no sample");
  std::sort(selected.begin(), selected.end());
  return selected;
}

std::vector<Program> discover(Children& children, const Selection& selection, double timeout_seconds) {
  std::vector<Program> programs;
  std::vector<Command> commands;
  for (const std::string& name : select_names(programs_in(selection.samples_dir), selection)) {
    Program& program = programs.emplace_back();
    program.name = name;
    program.path = fs::path(selection.samples_dir) / name;
    commands.push_back(
        {{program.path, "--describe"}, {}, std::min(timeout_seconds, longest_describe_seconds), /*errors_apart=*/true});
  }
  const std::vector<Outcome> outcomes = children.run_all(commands, describes_at_once);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    // Only a launcher that the program can't start without, such as qemu. Others may add to its output.
    const bool needs_launcher = outcomes[i].ending.kind == Ending::Kind::not_started && !selection.launcher.empty();
    commands[i].argv.insert(commands[i].argv.begin(), selection.launcher.begin(), selection.launcher.end());
    read_description(needs_launcher ? children.run_all({commands[i]}, 1).front() : outcomes[i], programs[i]);
  }
  return programs;
}

}  // namespace shakedown
