#include "run/speeds.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

using Sizes = std::map<std::string, std::size_t>;

// A competing load can scatter the readings too, and must not widen the tolerance until it hides itself.
constexpr double most_for_spread = 30;  // percent

// Version 0.1 recorded no sizes. These are the ones that it used with --bench, so they never change.
Sizes sizes_of(const Result& result) {
  static const std::map<std::string, Sizes> of_version_0_1{
      {"asyncSharedCopy", {{"elements", 67108864}}},
      {"cooperativeGridSync", {{"elements", 131072}, {"steps", 1000}}},
      {"graphConditionalNodes", {{"elements", 131072}}},
      {"graphMemcpyNodes", {{"copies", 256}}},
      {"histogram", {{"elements", 536870912}}},
      {"jitLtoLinking", {{"elements", 8388608}}},
      {"launchConfigTuning", {{"elements", 67108864}}},
      {"managedPrefetch", {{"elements", 67108864}}},
      {"pinnedCopyOverlap", {{"elements", 67108864}, {"slot-elements", 1048576}}},
      {"prefixSum", {{"elements", 134217728}}},
      {"reduction", {{"elements", 268435456}}},
      {"streamingCopyComputeOverlap", {{"elements", 16000000}, {"chunks", 20}}},
      {"tensorCoreMatmul", {{"rows", 4096}, {"columns", 4096}, {"depth", 4096}}},
      {"threadBlockCluster", {{"elements", 67108864}}},
      {"tiledMatmul", {{"rows", 4096}, {"columns", 4096}, {"depth", 4096}}},
      {"tmaTensorMap", {{"width", 8192}, {"height", 8192}}},
      {"transferBandwidth", {{"bytes", 268435456}}},
      {"transpose", {{"rows", 16384}, {"columns", 8192}}},
      {"zeroCopyMapped", {{"elements", 67108864}}},
  };
  const auto found = of_version_0_1.find(result.sample);
  return result.workload == 0 && found != of_version_0_1.end() ? found->second : result.sizes;
}

// Empty if both measured the same work.
std::string difference_in_work(const Result& here, const Result& good) {
  const int revision = std::max(here.workload, 1);
  const int good_revision = std::max(good.workload, 1);
  if (revision != good_revision)
    return format("its workload has revision {} here, and had {}", revision, good_revision);
  const Sizes good_sizes = sizes_of(good);
  for (const auto& [name, size] : sizes_of(here)) {
    const auto good_size = good_sizes.find(name);
    if (good_size == good_sizes.end() || good_size->second == size) continue;
    return format("its --{} is {} here, and was {}", name, size, good_size->second);
  }
  return "";
}

double throughput_of(const Result& result) { return result.metric(metric_names::throughput)->value; }

double own_spread(const Result& result) {
  const Metric* spread = result.metric(metric_names::spread);
  return spread != nullptr ? std::max(spread->value, 0.0) : 0;
}

}  // namespace

GoodSpeeds::GoodSpeeds(const Report& good, std::string name) : name_(std::move(name)) {
  std::map<SampleOnDevice, std::vector<const Result*>> attempts;
  for (const Result& result : good.results) {
    const Metric* speed = result.metric(metric_names::throughput);
    if (result.status != Status::passed || speed == nullptr || speed->value <= 0) continue;
    attempts[{result.sample, result.device}].push_back(&result);
  }
  for (auto& [place, results] : attempts) {
    std::sort(results.begin(), results.end(),
              [](const Result* a, const Result* b) { return throughput_of(*a) < throughput_of(*b); });
    const Result& median = *results[(results.size() - 1) / 2];
    const std::size_t quarter = results.size() / 4;
    const double between_attempts =
        throughput_of(*results[results.size() - 1 - quarter]) - throughput_of(*results[quarter]);
    speeds_[place] = {median, std::max(own_spread(median), between_attempts / throughput_of(median))};
  }
}

// By the absolute figure: a throttled board lowers its own ceiling too, and keeps its share of it.
SpeedVerdict GoodSpeeds::judge(const Result& result, double tolerance) const {
  using Kind = SpeedVerdict::Kind;
  const Metric* speed = result.metric(metric_names::throughput);
  auto found = speeds_.find({result.sample, result.device});
  if (found == speeds_.end()) found = speeds_.lower_bound({result.sample, 0});
  if (found == speeds_.end() || found->first.first != result.sample) {
    return speed == nullptr ? SpeedVerdict{} : SpeedVerdict{Kind::not_compared, name_ + " has no speed for it"};
  }

  const Speed& good = found->second;
  if (const std::string difference = difference_in_work(result, good.median); !difference.empty()) {
    return {Kind::not_compared, format("{} in {}", difference, name_)};
  }
  const Metric& good_speed = *good.median.metric(metric_names::throughput);
  if (speed == nullptr || speed->unit != good_speed.unit) {
    return {Kind::too_slow, format("it gave no throughput in {}, to compare with {}", good_speed.unit, name_)};
  }

  const double for_spread = std::min(100 * (good.spread + own_spread(result)), most_for_spread);
  if (speed->value >= good_speed.value * (1 - (tolerance + for_spread) / 100)) return {};
  std::string reason =
      format("{:.4g} {} is {:.1f}% below the {:.4g} of {}, and the tolerance is {}%", speed->value, speed->unit,
             100 * (1 - speed->value / good_speed.value), good_speed.value, name_, tolerance);
  if (for_spread > 0) reason += format(", plus {:.1f}% for the spread of the readings", for_spread);
  return {Kind::too_slow, reason};
}

}  // namespace shakedown
