#include "judge/checks.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <set>

#include <shakedown/diagnosis_kind.hpp>
#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

#include "board/prediction.hpp"
#include "report/names.hpp"
#include "support/time.hpp"

namespace shakedown {
namespace {

constexpr double memory_slack = 0.02;  // Units of one kind differ a little in what firmware and driver leave them.
constexpr double test_slack = 0.1;     // The free memory, and the time that a load takes, differ from run to run.

constexpr const char* power_mode_advice =
    "On a Jetson, a low power mode turns some SMs off: 'nvpmodel -q' shows the mode, and on an AGX Orin "
    "'sudo nvpmodel -m 0' selects the full one.";
constexpr const char* same_options = "Test this unit with the options that the good unit was tested with.";

Reason at_least(const char* demand, bool is_enough, const std::string& why, const std::string& cure = "") {
  return is_enough ? Reason::met(demand) : Reason::unmet(demand, Cause::missing, why, cure);
}

// The good unit's result on the same GPU, or else on another where `will_do` holds.
template <class Predicate>
const GoodResult* good_result(const Expectation& expectation, const Result& own, Predicate will_do) {
  const GoodResult* found = nullptr;
  for (const GoodResult& good : expectation.results) {
    if (good.sample != own.sample) continue;
    if (good.device == own.device && (good.waived || will_do(good))) return good.waived ? nullptr : &good;
    if (found == nullptr && !good.waived && will_do(good)) found = &good;
  }
  return found;
}

const GoodResult* good_result(const Expectation& expectation, const Result& own) {
  return good_result(expectation, own, [](const GoodResult& /*good*/) { return true; });
}

bool expects_a_pass(const Result& own, const RunRecords& run, const Expectation& expectation) {
  if (!expectation.is_board()) return good_result(expectation, own) != nullptr;
  // A foreign program may need more than its entry says, so no profile predicts it.
  const SampleDescription* sample = run.options.selection.foreign ? nullptr : run.sample(own.sample);
  return sample != nullptr && !expectation.gpus.empty() &&
         predict(sample->needs, expectation.gpus.front(), run.toolkit_version()).runs();
}

// Only the sizes that somebody chose count, since a later version may have other defaults.
void add_sizes(const Result& own, const RunRecords& run, const GoodResult& good, const Expectation& expectation,
               std::vector<Reason>& reasons) {
  for (const auto& [name, size] : own.sizes) {
    const auto wanted = good.sizes.find(name);
    const bool was_chosen = run.options.sample_options.count(name) + expectation.sample_options.count(name) > 0;
    if (wanted == good.sizes.end() || !was_chosen) continue;
    reasons.push_back(at_least(
        "expect_size", size >= wanted->second,
        fmt::format("its --{} is {}, and was {} in {}", name, size, wanted->second, expectation.name), same_options));
  }
  if (good.memory_tested == 0) return;
  const Metric* tested = own.metric(metric_names::memory_tested);
  const double mebibytes = tested == nullptr ? 0 : tested->value;
  reasons.push_back(at_least(
      "expect_size", mebibytes >= good.memory_tested * (1 - test_slack),
      fmt::format("it tested {:.0f} MiB, and {} tested {:.0f}", mebibytes, expectation.name, good.memory_tested),
      "Give the good unit's --memory, and end other programs that hold memory."));
}

std::string kind_text(const DeviceFacts& gpu, bool with_name) {
  const char* memory = gpu.flag(Attribute::integrated) ? "an integrated" : "a discrete";
  return fmt::format("{} sm_{}{}", gpu.was_asked(Attribute::integrated) ? memory : "an", gpu.compute_capability(),
                     with_name ? " (" + gpu.name + ")" : "");
}

Reason same_kind(const DeviceFacts& gpu, const DeviceFacts& good, bool by_name, const std::string& name) {
  const auto agrees = [&](Attribute attribute) {
    return !good.value(attribute) || gpu.value(attribute) == good.value(attribute);
  };
  return at_least("expect_kind",
                  agrees(Attribute::compute_major) && agrees(Attribute::compute_minor) &&
                      agrees(Attribute::integrated) && (!by_name || gpu.name == good.name),
                  fmt::format("it is {}, and {} has {}", kind_text(gpu, true), name, kind_text(good, by_name)));
}

Reason new_enough_driver(const Machine& machine, const Expectation& expectation) {
  const int has = machine.devices.front().driver, wanted = expectation.gpus.front().driver;
  const char* cure = expectation.is_board()
                         ? "Update the driver, or name the release that this unit should have, as in BOARD@RELEASE."
                         : "Update the driver.";
  if (has != wanted || machine.driver_build.empty()) {
    return at_least("expect_driver", has >= wanted,
                    fmt::format("the driver is for CUDA {}, and that of {} is for {}", version_text(has),
                                expectation.name, version_text(wanted)),
                    cure);
  }
  return at_least("expect_driver", strverscmp(machine.driver_build.c_str(), expectation.driver_build.c_str()) >= 0,
                  fmt::format("the driver's build is {}, and that of {} is {}", machine.driver_build, expectation.name,
                              expectation.driver_build),
                  cure);
}

void add_hardware(const RunRecords& run, const Expectation& expectation, Checks& checks) {
  const Machine& machine = run.machine;
  const std::string& name = expectation.name;
  const std::vector<DeviceFacts>& gpus = expectation.gpus;
  checks.add(check_name("expect GPUs"), 0,
             at_least("expect_gpus", machine.devices.size() >= gpus.size(),
                      fmt::format("CUDA sees {} of the {} that {} has", machine.devices.size(), gpus.size(), name)));
  if (machine.devices.empty() || gpus.empty()) return;
  // Emulation leaves the GPU's generation and its driver as they are, and its report says so.
  const bool plays_this_board = machine.emulating == name;
  if (!plays_this_board) checks.add(check_name("expect driver"), 0, new_enough_driver(machine, expectation));
  for (const int device : run.devices()) {
    const auto place = static_cast<std::size_t>(device);
    if (place >= machine.devices.size()) continue;
    const DeviceFacts& gpu = machine.devices[place];
    const DeviceFacts& good = gpus[std::min(place, gpus.size() - 1)];
    const bool by_name = !expectation.is_board() && place < gpus.size();
    if (!plays_this_board) checks.add(check_name("expect GPU kind"), device, same_kind(gpu, good, by_name, name));
    const int has = gpu.value(Attribute::multiprocessors).value_or(0);
    const int wanted = good.value(Attribute::multiprocessors).value_or(0);
    checks.add(check_name("expect SMs"), device,
               at_least("expect_sms", has >= wanted, fmt::format("it has {} SMs, and {} has {}", has, name, wanted),
                        gpu.flag(Attribute::integrated) ? power_mode_advice : ""));
    checks.add(
        check_name("expect memory"), device,
        at_least("expect_memory",
                 static_cast<double>(gpu.memory_bytes) >= static_cast<double>(good.memory_bytes) * (1 - memory_slack),
                 fmt::format("it has {} MiB, and {} has {}", gpu.memory_bytes >> 20, name, good.memory_bytes >> 20)));
  }
}

void add_samples(const RunRecords& run, const Expectation& expectation, Checks& checks) {
  std::set<std::string> absent;
  if (expectation.is_board()) absent.insert(run.absent_samples.begin(), run.absent_samples.end());
  bool lacks_speeds = false;
  for (const GoodResult& good : expectation.results) {
    if (good.waived || is_check_name(good.sample) || !is_selected(run.options.selection, {good.sample, good.family}))
      continue;
    if (run.sample(good.sample) == nullptr) absent.insert(good.sample);
    lacks_speeds = lacks_speeds || (good.speed && !run.options.bench);
  }
  for (const std::string& sample : absent) {
    checks.add(sample, run.devices().front(),
               Reason::unmet("expect_sample", Cause::missing,
                             fmt::format("{} expects it, and it is not in {}", expectation.name,
                                         join(run.options.selection.folders, " or "))));
  }
  if (!lacks_speeds) return;
  checks.add(
      check_name("expect speeds"), 0,
      Reason::not_checked(speed_demand, fmt::format("it ran without --bench, and {} has speeds", expectation.name),
                          same_options));
}

}  // namespace

std::vector<Reason> expected_of(const Result& own, const RunRecords& run, const Expectation& expectation) {
  if (!expects_a_pass(own, run, expectation)) return {};
  if (own.status != Status::passed) {
    return {Reason::unmet("expect_pass", Cause::unexpected_waiver,
                          fmt::format("{} expects a pass, but {}", expectation.name, own.message))};
  }
  std::vector<Reason> reasons{Reason::met("expect_pass")};
  if (const GoodResult* good = good_result(expectation, own)) add_sizes(own, run, *good, expectation, reasons);
  const GoodResult* timed =
      good_result(expectation, own, [](const GoodResult& good) { return good.speed.has_value(); });
  if (timed != nullptr && run.options.bench) reasons.push_back(as_fast(own, *timed, expectation));
  return reasons;
}

std::vector<Reason> expected_of(const Record& record, const Result& own, const RunRecords& run,
                                const Expectation& expectation) {
  std::vector<Reason> reasons = expected_of(own, run, expectation);
  const GoodResult* good = good_result(expectation, own);
  if (good == nullptr || good->cores == 0) return reasons;
  reasons.push_back(
      at_least("expect_cores", record.cores.size() >= good->cores,
               fmt::format("it loaded {} of the {} CPU cores that {} loaded", record.cores.size(), good->cores,
                           expectation.name),
               "A low power mode, taskset or a container can take cores away: compare 'nproc' on the two units."));
  return reasons;
}

void add_expected(const RunRecords& run, const Expectation& expectation, Checks& checks) {
  if (run.is_simulated()) {
    checks.add(check_name("expect GPUs"), 0,
               at_least("expect_gpus", false, fmt::format("it is simulated, and {} is hardware", expectation.name)));
    return;
  }
  add_hardware(run, expectation, checks);
  add_samples(run, expectation, checks);
  const RunOptions& options = run.options;
  const auto add_option = [&](bool is_met, const std::string& option) {
    const std::string why = fmt::format("{} was tested with {}, and this unit was not", expectation.name, option);
    checks.add(check_name("expect options"), 0, at_least("expect_options", is_met, why, same_options));
  };
  add_option(options.duration || options.repeat.value_or(1) >= expectation.repeat,
             fmt::format("--repeat {}", expectation.repeat));
  add_option(!expectation.has_foreign_args || !options.selection.foreign_args.empty(), "--foreign-args");
  if (good_result(expectation, {cpu_load_check}) != nullptr) add_option(options.cpu_load.value_or(false), "--cpu");
  if (expectation.duration == 0) return;
  // The first is what was asked for, and the second what it came to. Starting up takes a varying second or two.
  const double asked = options.asked_seconds();
  const bool ended_early =
      run.complete && run.seconds + 2 < std::min(expectation.duration, expectation.seconds) * (1 - test_slack);
  checks.add(check_name("expect duration"), 0,
             at_least("expect_duration", asked >= expectation.duration && !ended_early,
                      fmt::format("it was tested for {}, and {} for {}",
                                  clock_text(asked < expectation.duration ? asked : run.seconds), expectation.name,
                                  clock_text(expectation.duration)),
                      same_options));
}

void add_expected(const RunRecords& run, const Expectation& expectation, bool watched_to_the_end, Check& check) {
  const Result& own = check.if_met;
  const GoodResult* good = good_result(expectation, own);
  if (good == nullptr || !watched_to_the_end) return;
  for (const Reason& reason : expected_of(own, run, expectation)) check.reasons.push_back(reason);
  if (own.status != Status::passed) return;
  const std::vector<std::string> watched = watched_sensors(run.history, own.sample, own.device);
  std::vector<std::string> lacking;
  std::copy_if(good->sensors.begin(), good->sensors.end(), std::back_inserter(lacking),
               [&](const std::string& sensor) { return !contains(watched, sensor); });
  if (!good->sensors.empty()) {
    check.reasons.push_back(at_least(
        "expect_sensors", lacking.empty(),
        fmt::format("{} watched these sensors, and this run did not: {}", expectation.name, join(lacking, ", ")),
        "Run it as the good unit was run: with the same driver, and with the same access to NVML and /sys."));
  }
  if (good->nvlinks > 0) {
    const std::size_t links = nvlinks_up(run, own.device);
    check.reasons.push_back(
        at_least("expect_nvlinks", links >= good->nvlinks,
                 fmt::format("it has {} NVLinks up, and {} has {}", links, expectation.name, good->nvlinks),
                 usual_cure(DiagnosisKind::nvlink_down)));
  }
  const std::optional<double> lanes = lanes_under_load(run.history, own.device);
  if (good->lanes == 0 || !lanes) return;
  check.reasons.push_back(at_least(
      "expect_lanes", *lanes >= good->lanes,
      fmt::format("under load the link has {:g} lanes, and that of {} has {:g}", *lanes, expectation.name, good->lanes),
      "Reseat the card and any riser, and check the slot's width in the BIOS."));
}

}  // namespace shakedown
