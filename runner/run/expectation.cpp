#include "run/expectation.hpp"

#include <algorithm>
#include <filesystem>

#include <shakedown/text.hpp>

#include "board/catalog.hpp"
#include "board/prediction.hpp"
#include "report/saved_report.hpp"
#include "run/plan.hpp"

namespace shakedown {
namespace {

// Units of one kind differ a little in the memory that firmware and driver leave them.
constexpr double memory_slack = 0.02;

Result shortfall(const std::string& name, int device, const std::string& message) {
  Result result = Failure(Cause::missing, message).result();
  result.sample = name;
  result.device = device;
  return result;
}

void check_baseline(const Report& good, const RunOptions& options) {
  const auto refuse = [&](const std::string& why) {
    throw UsageError(format("'{}' can't stand for a good unit: {}", options.expect, why));
  };
  if (!good.complete) refuse("its run is incomplete");
  if (!good.machine.emulating.empty()) refuse("it is emulated, as " + good.machine.emulating);
  if (good.options.command != "run") refuse("it doesn't come from 'shakedown run'");
  const Tally total = good.total();
  if (total.passed == 0) refuse(total.waived == total.total() ? "every sample in it was waived" : "no sample passed");
  if (options.bench && !good.options.bench) refuse("it was saved without --bench, and has no speeds to compare with");
}

}  // namespace

Expectation::Expectation(const RunOptions& options, const std::string& boards_folder,
                         const std::vector<std::string>& own_samples)
    : options_(options), name_(options.expect) {
  std::error_code ignored;
  if (!names_a_board(boards_folder, name_) && std::filesystem::exists(name_, ignored)) {
    if (const std::optional<Report> good = read_report_unless_profile(name_)) {
      check_baseline(*good, options);
      learn_from(*good);
      return;
    }
  }
  board_ = find_profile(boards_folder, name_).gpu();
  name_ = board_->name;
  gpus_.assign(std::max(board_->gpu_count, 1), *board_);
  if (options.selection.default_dir) samples_.insert(own_samples.begin(), own_samples.end());
}

void Expectation::learn_from(const Report& good) {
  gpus_ = good.machine.devices;
  power_mode_ = good.machine.platform.power_mode;
  for (const auto& [place, tally] : good.tallies) {
    if (tally.passed > 0) samples_.insert(place.first);
    if (tally.passed == 0 && tally.waived > 0) waived_.insert(place);
  }
  std::map<SampleOnDevice, std::vector<Metric>> readings;
  for (const Result& result : good.results) {
    const Metric* speed = result.metric("throughput");
    if (speed != nullptr && result.status == Status::passed) readings[{result.sample, result.device}].push_back(*speed);
  }
  for (auto& [place, speeds] : readings) {
    std::sort(speeds.begin(), speeds.end(), [](const Metric& a, const Metric& b) { return a.value < b.value; });
    speeds_[place] = speeds[(speeds.size() - 1) / 2];
  }
}

std::vector<Result> Expectation::shortfalls(const std::vector<Program>& programs, const Machine& machine) const {
  std::vector<Result> failures;
  check_hardware(machine, failures);
  for (const std::string& name : samples_) {
    const auto is_it = [&](const Program& program) { return program.name == name; };
    if (!is_selected(options_.selection, name) || std::any_of(programs.begin(), programs.end(), is_it)) continue;
    failures.push_back(shortfall(name, options_.device.value_or(0),
                                 format("{} expects it, and it is not in {}", name_, options_.selection.samples_dir)));
  }
  return failures;
}

void Expectation::check_hardware(const Machine& machine, std::vector<Result>& failures) const {
  if (machine.devices.size() < gpus_.size()) {
    failures.push_back(
        shortfall(check_name("expect GPUs"), 0,
                  format("CUDA sees {} of the {} that {} has", machine.devices.size(), gpus_.size(), name_)));
  }
  if (machine.devices.empty() || gpus_.empty()) return;
  for (const int device : chosen_devices(options_, machine)) {
    const DeviceFacts& gpu = machine.devices[device];
    const DeviceFacts& good = gpus_[std::min<std::size_t>(device, gpus_.size() - 1)];
    const int has = gpu.value(Attribute::multiprocessors).value_or(0);
    const int wanted = good.value(Attribute::multiprocessors).value_or(0);
    if (has < wanted) {
      failures.push_back(
          shortfall(check_name("expect SMs"), device,
                    format("it has {} SMs, and {} has {}{}", has, name_, wanted,
                           machine.platform.power_mode.empty() ? "" : ". A power mode can turn some off")));
    }
    if (static_cast<double>(gpu.memory_bytes) < static_cast<double>(good.memory_bytes) * (1 - memory_slack)) {
      failures.push_back(
          shortfall(check_name("expect memory"), device,
                    format("it has {} MiB, and {} has {}", gpu.memory_bytes >> 20, name_, good.memory_bytes >> 20)));
    }
  }
}

std::vector<std::string> Expectation::notes(const Machine& machine) const {
  std::vector<std::string> notes{format("Expecting what {} does.", name_)};
  if (options_.bench) {
    notes.back() += board_ ? " A profile holds no speeds, so none is compared."
                           : format(" A speed may be up to {}% lower.", options_.speed_tolerance);
  }
  const auto known = [](const std::string& mode) { return mode.empty() ? "not known" : mode; };
  if (!board_ && machine.platform.power_mode != power_mode_) {
    notes.push_back(format("The power modes differ: {} here, and {} on the good unit.",
                           known(machine.platform.power_mode), known(power_mode_)));
  }
  return notes;
}

bool Expectation::expects_a_pass(const Program& program, int device) const {
  if (board_) return predict(program.needs, *board_).runs();
  return samples_.count(program.name) != 0 && waived_.count({program.name, device}) == 0;
}

void Expectation::review(const Program& program, Result& result) const {
  if (result.status == Status::passed && options_.bench) check_speed(result);
  if (result.status == Status::waived && expects_a_pass(program, result.device)) {
    result.fail(Cause::unexpected_waiver, format("{} expects a pass, but {}", name_, result.message));
  }
}

// By the absolute figure: a throttled board lowers its own ceiling too, and keeps its share of it.
void Expectation::check_speed(Result& result) const {
  auto found = speeds_.find({result.sample, result.device});
  if (found == speeds_.end()) found = speeds_.lower_bound({result.sample, 0});
  if (found == speeds_.end() || found->first.first != result.sample) return;
  const Metric& good = found->second;
  const Metric* speed = result.metric("throughput");
  if (speed == nullptr || speed->unit != good.unit) {
    result.fail(Cause::too_slow, format("it gave no throughput in {}, to compare with {}", good.unit, name_));
  } else if (speed->value < good.value * (1 - options_.speed_tolerance / 100)) {
    result.fail(Cause::too_slow,
                format("{:.4g} {} is {:.1f}% below the {:.4g} of {}, and the tolerance is {}%", speed->value, good.unit,
                       100 * (1 - speed->value / good.value), good.value, name_, options_.speed_tolerance));
  }
}

}  // namespace shakedown
