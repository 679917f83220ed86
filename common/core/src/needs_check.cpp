#include <shakedown/needs_check.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include <shakedown/driver.hpp>
#include <shakedown/needs.hpp>
#include <shakedown/number.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

std::vector<Need> all_mentioned(const Description& program, const std::vector<Need>& required) {
  std::vector<Need> needs = program.needs;
  needs.insert(needs.end(), program.uses_if_present.begin(), program.uses_if_present.end());
  needs.insert(needs.end(), required.begin(), required.end());
  return needs;
}

bool has_need(const std::vector<Need>& needs, const Need& need) {
  return std::any_of(needs.begin(), needs.end(), [&](const Need& other) { return other.name() == need.name(); });
}

NeedsReport report_as_wanted_board(const Description& program, const std::vector<Need>& required, DeviceFacts gpu) {
  const std::string board = environment_text(board_facts_variable);
  try {
    if (!board.empty() || !environment_text(board_name_variable).empty())
      gpu.emulated_board = std::make_shared<const DeviceFacts>(facts_from_text(board));
  } catch (const std::exception&) {
    return {Failure(Cause::setup,
                    "SHAKEDOWN_AS is set, and a program can't emulate a board by itself. "
                    "Run it through 'shakedown run' or 'shakedown exec', or unset the variable")
                .result()};
  }
  return report_on_needs(program, required, gpu);
}

}  // namespace

std::vector<std::string> NeedsReport::notes() const {
  std::vector<std::string> notes;
  if (verdict.status == Status::failed) return notes;
  for (const auto& [name, answer] : answers) {
    if (answer.is_yes() || answer.is_no()) continue;
    notes.push_back(fmt::format("{} is unknown, which doesn't waive: {}", name, answer.evidence));
  }
  return notes;
}

std::vector<Need> parse_needs(const std::vector<std::string>& names) {
  std::vector<Need> needs{Capability::gpu};
  for (const std::string& name : names) {
    const Need need = Need::parse(name);
    if (!has_need(needs, need)) needs.push_back(need);
  }
  return needs;
}

std::vector<std::string> environment_required_capabilities() try {
  const auto names = texts_of(parse_needs(environment_requirements()), &Need::name);
  return {names.begin() + 1, names.end()};  // The first is "gpu".
} catch (const UsageError& error) {
  throw UsageError(fmt::format("{} takes 1, 0 or capabilities, and {}", require_gpu_variable, error.what()));
}

std::vector<Need> required_needs(std::vector<std::string> names, bool gpu) {
  for (const std::string& name : environment_required_capabilities()) names.push_back(name);
  return gpu || environment_requires_gpu() || !names.empty() ? parse_needs(names) : std::vector<Need>{};
}

Description program_with(std::vector<Need> needs) {
  Description program;
  program.needs = std::move(needs);
  return program;
}

NeedsReport report_on_needs(const Description& program, const std::vector<Need>& required, const DeviceFacts& gpu) {
  NeedsReport report{{}, {}, gpu};
  report.verdict.pass();
  report.verdict = check_device(program, gpu).value_or(report.verdict);
  std::vector<std::string> unmet;
  std::vector<std::string> reasons;
  // A sample's own need counts too, since its build may lack a library that the machine has.
  for (const Need& need : all_mentioned(program, required)) {
    const Answer answer = need.answer(gpu, toolkit_of(program));
    if (!answer.is_yes() && has_need(required, need) && !contains(unmet, need.name())) {
      unmet.push_back(need.name());
      reasons.push_back(fmt::format("{} is required, but {}", need.name(), answer.evidence));
    }
    report.answers.emplace(need.name(), answer);
  }
  if (unmet.empty() || report.verdict.status == Status::failed) return report;
  report.verdict.fail(Cause::unexpected_waiver, join(reasons, "; "));
  report.verdict.missing = unmet;
  return report;
}

NeedsReport ask_this_machine(const Description& program, const std::vector<Need>& required, int device) {
  const Platform platform = read_platform();
  DriverReading driver = read_driver(platform);
  if (const std::optional<Result> verdict = check_machine(driver, platform, !required.empty())) return {*verdict};
  check_device_index(device, driver.devices.size());
  const std::vector<Need> needs = all_mentioned(program, required);
  for (const CapabilityRow& row : capability_table()) {
    if (!row.library.empty() && has_need(needs, row.capability)) look_for_library(std::string(row.library), driver);
  }
  return report_as_wanted_board(program, required, driver.devices[device]);
}

NeedsReport ask_simulated_gpus(const Description& program, const std::vector<Need>& required, int device,
                               const std::vector<DeviceFacts>& gpus) {
  if (!required.empty()) {
    return {
        Failure(Cause::unexpected_waiver, "a GPU is required, but this program runs on the simulated one").result()};
  }
  check_device_index(device, gpus.size());
  return report_as_wanted_board(program, required, gpus[device]);
}

Result verdict_on_needs(const std::vector<std::string>& names) try {
  const NeedsReport report =
      ask_this_machine(program_with(parse_needs(names)), required_needs({}, false), chosen_device({}));
  for (const std::string& note : report.notes()) print("Note: {}.\n", note);
  print("{}", report.verdict.cause == Cause::setup ? report.verdict.explanation : account_of(report.verdict));
  return report.verdict;
} catch (const UsageError& error) {
  return Failure(Cause::setup, error.what()).result();
}

void replace_exit_code(int from, int to) {
  // glibc lets a handler call exit again. The other handlers still run, such as those that save coverage.
  const auto handler = [](int status, void* argument) {
    const auto [old_code, new_code] = *static_cast<std::pair<int, int>*>(argument);
    delete static_cast<std::pair<int, int>*>(argument);
    if (status == old_code) std::exit(new_code);
  };
  on_exit(handler, new std::pair(from, to));
}

int chosen_device(const std::optional<std::string>& option) {
  constexpr int highest = std::numeric_limits<int>::max();
  if (option) return static_cast<int>(parse_whole_number("--device", *option, 0, highest));
  const char* const given = std::getenv(ctest_gpu_variable);
  if (given == nullptr) return 0;
  const std::string_view group = given;
  const std::string_view first_field = group.substr(0, group.find(','));
  return static_cast<int>(parse_whole_number(fmt::format("the id in {}", ctest_gpu_variable),
                                             first_field.substr(first_field.find(':') + 1), 0, highest));
}

}  // namespace shakedown
