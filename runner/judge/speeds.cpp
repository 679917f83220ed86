#include "judge/checks.hpp"

#include <algorithm>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

#include "report/typical_speeds.hpp"

namespace shakedown {
namespace {

const char* clock_name(bool gpu_clock) { return gpu_clock ? "the GPU's clock" : "the wall clock"; }

// Empty if both measured the same work, in the same way.
std::string difference_in_work(const Result& here, const GoodResult& good) {
  const int revision = std::max(here.workload, 1);
  if (revision != good.workload)
    return fmt::format("its workload has revision {} here, and had {}", revision, good.workload);
  if (here.gpu_clock != good.gpu_clock) {
    return fmt::format("it is timed by {} here, and was by {}", clock_name(here.gpu_clock), clock_name(good.gpu_clock));
  }
  for (const auto& [name, size] : sizes_behind_speed(here)) {
    const auto good_size = good.sizes.find(name);
    if (good_size == good.sizes.end() || good_size->second == size) continue;
    return fmt::format("its --{} is {} here, and was {}", name, size, good_size->second);
  }
  return "";
}

}  // namespace

// By the absolute figure: a throttled board lowers its own ceiling too, and keeps its share of it.
Reason as_fast(const Result& own, const GoodResult& good, const Expectation& expectation) {
  const auto not_compared = [&](const std::string& why) {
    return Reason::not_checked(speed_demand,
                               fmt::format("its speed can't be compared: {} in {}", why, expectation.name),
                               "Save the good unit's report again, with this version and these options.");
  };
  if (const std::string difference = difference_in_work(own, good); !difference.empty())
    return not_compared(difference);
  const Metric* speed = own.metric(metric_names::throughput);
  if (speed == nullptr || speed->unit != good.speed->unit) {
    return not_compared(fmt::format("it gave no throughput in {}, and gave one", good.speed->unit));
  }

  const double tolerance = expectation.speed_tolerance;
  const double for_spread = allowance_for(good.spread + own_spread(own));
  if (speed->value >= good.speed->value * (1 - (tolerance + for_spread) / 100)) return Reason::met(speed_demand);
  std::string why =
      fmt::format("{:.4g} {} is {:.1f}% below the {:.4g} of {}, and the tolerance is {}%", speed->value, speed->unit,
                  100 * (1 - speed->value / good.speed->value), good.speed->value, expectation.name, tolerance);
  if (for_spread > 0) why += fmt::format(", plus {:.1f}% for the spread of the readings", for_spread);
  return Reason::unmet(speed_demand, Cause::too_slow, why,
                       "Compare the power mode, the power limit and the cooling with the good unit's, and end other "
                       "programs on the GPU.");
}

void judge_sag(const Sag& sag, double tolerance, Check& check) {
  const Metric* speed = check.if_met.metric(metric_names::throughput);
  const Metric* peak = check.if_met.metric(peak_temperature_metric);
  const bool is_cool = peak != nullptr && peak->value < cool_celsius;
  if (sag.level <= 0) {
    check.note = "The run was too short to tell whether its speed sags.";
  } else if (sag.percent() <= tolerance) {
    check.reasons.push_back(Reason::met("steady_speed"));
  } else {
    check.reasons.push_back(Reason::unmet(
        "steady_speed", Cause::too_slow,
        fmt::format("its speed sagged to {:.4g} {}, {:.0f} s into the run. That is {:.1f}% below the {:.4g} that it "
                    "had after warming up, and the tolerance is {}%",
                    sag.slowest, speed == nullptr ? "" : speed->unit, sag.seconds, sag.percent(), sag.level, tolerance),
        fmt::format(
            "Look at the plots of temperature and clocks. Check {}the power supply, and end other programs on the GPU.",
            is_cool ? "" : "the fan, the heat sink and ")));
  }
}

}  // namespace shakedown
