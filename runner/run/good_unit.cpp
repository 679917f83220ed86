#include "run/demand_files.hpp"

#include <algorithm>
#include <filesystem>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

#include "board/catalog.hpp"
#include "judge/checks.hpp"
#include "judge/judge.hpp"
#include "report/report_file.hpp"
#include "report/typical_speeds.hpp"
#include "support/bounded_log.hpp"

namespace shakedown {
namespace {

[[noreturn]] void refuse_as_good_unit(const std::string& name, const std::string& why) {
  throw UsageError(fmt::format("'{}' can't stand for a good unit: {}", name, why));
}

std::vector<GoodResult> good_results(const Report& good) {
  const std::map<SampleOnDevice, TypicalSpeed> speeds = typical_speeds(good);
  const Tallies tallies = good.tallies();
  std::map<SampleOnDevice, GoodResult> found;
  for (const Verdict& first : good.results) {
    const SampleOnDevice place{first.sample, first.device};
    if (found.count(place) != 0) continue;
    const SampleDescription* sample = good.sample(first.sample);
    const auto typical = speeds.find(place);
    const bool is_timed = good.options.bench && typical != speeds.end();
    const Verdict& result = is_timed ? good.results[typical->second.index] : first;
    GoodResult& one = found[place] = {first.sample,
                                      first.device,
                                      sample == nullptr ? "" : sample->family,
                                      tallies.at(place).waived == tallies.at(place).total(),
                                      std::max(result.workload, 1),
                                      result.sizes};
    if (is_timed) {
      for (const auto& [name, size] : sizes_behind_speed(result)) one.sizes[name] = size;
      one.speed = *result.metric(metric_names::throughput);
      one.spread = typical->second.spread;
      one.gpu_clock = result.gpu_clock;
    }
    const Metric* tested = result.metric(metric_names::memory_tested);
    if (tested != nullptr && good.options.burn_seconds) one.memory_tested = tested->value;
    if (first.sample == link_check) one.lanes = lanes_under_load(good.history, first.device).value_or(0);
    if (first.sample == nvlink_check) one.nvlinks = nvlinks_up(good, first.device);
    if (first.record) one.cores = good.records[*first.record].cores.size();
    one.sensors = watched_sensors(good.history, first.sample, first.device);
  }
  std::vector<GoodResult> results;
  results.reserve(found.size());
  for (const auto& [place, result] : found) results.push_back(result);
  return results;
}

void learn_from(const Report& good, GoodUnit& unit) {
  Expectation& expectation = unit.expectation;
  const auto refuse = [&](const std::string& why) { refuse_as_good_unit(expectation.name, why); };
  const Tally total = good.total();
  if (!good.complete) refuse("its run is incomplete");
  if (good.is_simulated()) refuse("it is simulated");
  if (!good.machine.emulating.empty()) refuse("it is emulated, as " + good.machine.emulating);
  if (good.options.command != "run" && good.options.command != "burn") refuse("it comes from neither 'run' nor 'burn'");
  if (total.passed == 0) refuse(total.waived == total.total() ? "every sample in it was waived" : "no sample passed");

  expectation.command = good.options.command;
  expectation.gpus = good.machine.devices;
  expectation.driver_build = good.machine.driver_build;
  expectation.power_mode = good.machine.platform.power_mode;
  expectation.bench = good.options.bench;
  expectation.duration = good.options.asked_seconds();
  expectation.seconds = good.seconds;
  expectation.repeat = good.options.bench || good.options.duration ? 0 : good.options.repeat.value_or(1);
  expectation.has_foreign_args = !good.options.selection.foreign_args.empty();
  expectation.sample_options = good.options.sample_options;
  expectation.results = good_results(good);
  for (const Verdict& result : good.results) {
    if (result.status == Status::failed && !contains(unit.own_failures, result.sample))
      unit.own_failures.push_back(result.sample);
  }
}

}  // namespace

GoodUnit::GoodUnit(const std::string& wanted, const std::string& boards_folder, double speed_tolerance) {
  expectation.name = wanted;
  expectation.speed_tolerance = speed_tolerance;
  std::error_code ignored;
  if (!names_a_board(boards_folder, wanted) && std::filesystem::exists(wanted, ignored)) {
    if (const Document file = open_report(wanted); !file.root().contains("facts")) {
      learn_from(judged(read_records(file)), *this);
      return;
    }
  }
  const DeviceFacts board = find_profile_to_run(boards_folder, wanted).gpu();
  expectation.name = board.name;
  expectation.gpus.assign(std::max(board.gpu_count, 1), board);
}

void GoodUnit::impose_on(Report& report) const {
  const std::string& name = expectation.name;
  const RunOptions& options = report.options;
  if (!expectation.is_board() && expectation.command != options.command) {
    refuse_as_good_unit(name, fmt::format("it doesn't come from 'shakedown {}'", options.command));
  }
  if (!expectation.is_board() && options.bench && !expectation.bench) {
    refuse_as_good_unit(name, "it was saved without --bench, and has no speeds to compare with");
  }
  report.demands.expectations.push_back(expectation);
  std::string& note = report.notes.emplace_back(fmt::format("Expecting what {} does.", name));
  if (expectation.is_board() && options.bench) note += " A profile holds no speeds, so none is compared.";
  if (expectation.bench) {
    note += fmt::format(" A speed may be up to {}% lower, and more where its readings are spread out.",
                        expectation.speed_tolerance);
  }
  if (own_failures.empty()) return;
  report.notes.push_back(fmt::format("{} has failures of its own, which excuse nothing here: {}.", name,
                                     shortened(join(own_failures, ", "), 500)));
}

}  // namespace shakedown
