// What a burn-in demands of its loads: that they ran, and that like GPUs were about as fast.
#include "judge/checks.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

#include "judge/judge.hpp"
#include "report/typical_speeds.hpp"

namespace shakedown {
namespace {

constexpr double seconds_a_load_may_lack = 10;
constexpr double least_power_share = 0.8;

// Speeds are compared only where this is the same. A lower power limit is its owner's choice.
std::string kind_of_work(const RunRecords& run, const Result& load) {
  const DeviceFacts& gpu = run.machine.devices[load.device];
  const Series* limit = run.history.find(load.device, sensors::power_limit);
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{:.0f}", load.sample, load.metric(metric_names::throughput)->unit, gpu.name,
                     gpu.value(Attribute::multiprocessors).value_or(0), gpu.memory_bytes >> 30,
                     limit == nullptr ? 0 : limit->first);
}

double speed_of(const Result& load) { return load.metric(metric_names::throughput)->value; }

// Sound chips differ in their speed at one power limit, so it takes twice the tolerance to fail one.
void compare_with_like(const Result& load, double usual, double tolerance, Checks& checks) {
  const double shortfall = 100 * (1 - speed_of(load) / usual) - allowance_for(own_spread(load));
  const std::string fact =
      fmt::format("{} reached {:.4g} {}, which is {:.0f}% of the {:.4g} of like GPUs", load.sample, speed_of(load),
                  load.metric(metric_names::throughput)->unit, 100 * speed_of(load) / usual, usual);
  const bool fails = shortfall > 2 * tolerance;
  Check& check = checks.add(
      like_gpus_check, load.device,
      fails ? Reason::unmet("like_speed", Cause::too_slow, fact,
                            "End other programs on this GPU, and compare its clocks, power and temperature with the "
                            "others' in the plots of --html.")
            : Reason::met("like_speed"));
  check.if_met.message = "its speeds were compared with theirs";
  if (!fails && shortfall > tolerance) check.note += (check.note.empty() ? "Warning: " : " ") + fact + ".";
}

}  // namespace

bool is_far_too_short(double seconds, double asked_seconds) {
  return seconds < asked_seconds / 2 && seconds < asked_seconds - seconds_a_load_may_lack;
}

void judge_load(const Record& record, const RunRecords& run, Check& check) {
  const Result& own = check.if_met;
  if (own.status == Status::waived) {
    check.reasons.push_back(Reason::unmet("load", Cause::unexpected_waiver, "it put no load on the GPU: " + own.message,
                                          "Give it what it needs, or name only the loads that can run here."));
    return;
  }
  const double asked = record.asked_seconds;
  if (is_far_too_short(own.seconds, asked)) {
    check.reasons.push_back(Reason::unmet(
        "load", Cause::missing, fmt::format("it ended after {:.1f} s, and was to last {:g} s", own.seconds, asked),
        "A load must keep the GPU busy for as long as its option --seconds says."));
  } else if (asked > 0) {
    check.reasons.push_back(Reason::met("load"));
  }
  // An emulated board has fewer SMs to load.
  const Metric* share = own.metric(power_share_metric);
  if (own.sample != full_load || own.seconds < shortest_full_load || !run.machine.emulating.empty()) return;
  if (share == nullptr || share->value >= least_power_share) return;
  check.note += fmt::format(
      "{}The load drew {:.0f}% of the power limit, so the unit was not tested at its full power. The GPU may be shared "
      "or slowed down, or need instructions that this load doesn't use.",
      check.note.empty() ? "" : " ", 100 * share->value);
}

std::vector<Check> like_gpu_checks(const RunRecords& run) {
  if (!run.options.burn_seconds) return {};
  std::map<std::string, std::vector<Result>> by_work;
  for (const Record& record : run.records) {
    Result load = own_result(record, run.options.selection);
    const bool has_speed = load.metric(metric_names::throughput) != nullptr && std::isfinite(speed_of(load));
    if (load.status != Status::passed || !has_speed ||
        static_cast<std::size_t>(load.device) >= run.machine.devices.size())
      continue;
    by_work[kind_of_work(run, load)].push_back(std::move(load));
  }
  Checks checks;
  for (const auto& [work, loads] : by_work) {
    std::vector<double> speeds(loads.size());
    std::transform(loads.begin(), loads.end(), speeds.begin(), speed_of);
    std::sort(speeds.begin(), speeds.end());
    const double usual = speeds[speeds.size() / 2];  // Of two GPUs, the faster one sets the standard.
    if (loads.size() < 2 || usual <= 0) continue;
    for (const Result& load : loads) compare_with_like(load, usual, run.options.speed_tolerance, checks);
  }
  return checks.list;
}

}  // namespace shakedown
