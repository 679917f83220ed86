#include "report/overview.hpp"

#include <algorithm>
#include <array>

#include <shakedown/text.hpp>

#include "report/summary.hpp"

namespace shakedown {
namespace {

std::string note_on(const Report& report, const Verdict& result) {
  if (result.status == Status::passed) return pass_text(report, result);
  if (result.status == Status::waived) return result.message;
  const std::string note = cause_of(result) + ": " + result.message;
  return result.is_known_failure() ? fmt::format("{} ({})", result.known_failure, note) : note;
}

}  // namespace

const char* outcome_text(const Report& report) {
  const Tally total = report.total();
  if (total.failed > 0) return "FAILED";
  if (!report.complete) return "INCOMPLETE";
  if (total.waived == total.total()) return "nothing ran";
  return report.is_simulated() ? "passed, simulated" : "passed";
}

std::string gpu_line(const Machine& machine, std::size_t device) {
  std::string line = fmt::format("GPU {}: {}", device, gpu_text(machine.devices[device]));
  if (!machine.driver_build.empty()) line += fmt::format(" (build {})", machine.driver_build);
  if (!machine.serial_of(device).empty()) line += ", serial number " + machine.serial_of(device);
  return line;
}

std::vector<std::string> notes_on(const Report& report) {
  std::vector<std::string> notes = report.notes;
  const auto known = [](const std::string& mode) { return mode.empty() ? "not known" : mode; };
  for (const Expectation& good : report.demands.expectations) {
    if (good.is_board() || good.power_mode == report.machine.platform.power_mode) continue;
    notes.push_back(fmt::format("The power modes differ: {} here, and {} on the good unit.",
                                known(report.machine.platform.power_mode), known(good.power_mode)));
  }
  return notes;
}

std::vector<std::string> machine_facts(const Report& report) {
  const Machine& machine = report.machine;
  std::vector<std::string> facts;
  if (!machine.emulating.empty()) facts.push_back(fmt::format("EMULATED as {}.", machine.emulating));
  facts.insert(facts.end(), machine.emulation_notes.begin(), machine.emulation_notes.end());
  if (const std::string platform = machine.platform.text(); !platform.empty()) facts.push_back("Platform: " + platform);
  for (std::size_t i = 0; i < machine.devices.size(); ++i) facts.push_back(gpu_line(machine, i));
  if (!machine.gpu_problem.empty()) facts.push_back("No GPU: " + machine.gpu_problem);
  facts.push_back(fmt::format("{}, {}", report.build_text(), report.time));
  for (const std::string& note : notes_on(report)) facts.push_back(note);
  return facts;
}

std::vector<Row> rows_of(const Report& report) {
  std::map<SampleOnDevice, const Verdict*> worst;
  for (const Verdict& result : report.results) {
    const Verdict*& kept = worst[{result.sample, result.device}];
    if (kept == nullptr || result.severity() > kept->severity()) kept = &result;
  }
  constexpr std::array<const char*, 4> verdicts{"passed", "waived", "known failure", "FAILED"};
  std::vector<Row> rows;
  rows.reserve(worst.size());
  for (const auto& [place, result] : worst) {
    rows.push_back({place_text(report, place.first, place.second), result,
                    verdicts.at(static_cast<std::size_t>(result->severity())), note_on(report, *result)});
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Row& a, const Row& b) { return a.result->severity() > b.result->severity(); });
  return rows;
}

}  // namespace shakedown
