#include "report/outliers.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <shakedown/metric_names.hpp>
#include <shakedown/statistics.hpp>
#include <shakedown/text.hpp>

#include "report/summary.hpp"
#include "report/typical_speeds.hpp"
#include "support/bounded_log.hpp"

namespace shakedown {
namespace {

using Figure = UnitFigures::Figure;

constexpr double degrees_above_median = 10;
constexpr std::size_t longest_name = 100;

std::string gpu_name(const Machine& machine, int device) {
  const bool is_known = device >= 0 && static_cast<std::size_t>(device) < machine.devices.size();
  return is_known ? shortened(machine.devices[device].name, longest_name) : "";
}

Figure figure_on(const Report& report, int device, const std::string& whole_name, const Metric& metric) {
  const Machine& machine = report.machine;
  const std::string name = shortened(whole_name, longest_name), unit = shortened(metric.unit, longest_name);
  const std::string gpu = gpu_name(machine, device);
  const char* cpu = report.options.cpu_load.value_or(false) ? "loaded" : "idle";  // It adds heat, and takes power.
  const std::string peers = join({gpu, name, unit, machine.emulating, machine.platform.power_mode, cpu}, "\n");
  return {name, unit, gpu, peers, place_text(report, name, device), metric.value};
}

std::optional<std::string> oddity_of(const Figure& figure, double median, double speed_tolerance) {
  if (figure.is_temperature) {
    if (figure.value <= median + degrees_above_median) return std::nullopt;
    return fmt::format("hot: {} is {:.0f} C, and the median is {:.0f} C", figure.place, figure.value, median);
  }
  if (figure.value >= median * (1 - (speed_tolerance + allowance_for(figure.spread)) / 100)) return std::nullopt;
  return fmt::format("slow: {} reaches {:.4g} {}, which is {:.0f}% of the median, {:.4g}", figure.place, figure.value,
                     figure.unit, 100 * figure.value / median, median);
}

void compare_driver_builds(const std::vector<UnitFigures>& units, BatchComparison& batch) {
  std::map<std::string, std::map<std::string, std::size_t>> counts;  // by kind, and then by build
  for (const UnitFigures& unit : units) {
    if (!unit.driver_build.empty()) ++counts[unit.kind][unit.driver_build];
  }
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i].driver_build.empty()) continue;
    const auto& builds = counts.at(units[i].kind);
    const auto& [usual, count] = *std::max_element(builds.rbegin(), builds.rend(),
                                                   [](const auto& a, const auto& b) { return a.second < b.second; });
    if (usual == units[i].driver_build) continue;
    batch.oddities[i].push_back(fmt::format("driver: its build is {}, and {} {} {}", units[i].driver_build, count,
                                            count == 1 ? "other has" : "others have", usual));
  }
}

}  // namespace

UnitFigures figures_of(const Report& report) {
  UnitFigures unit{{}, gpu_name(report.machine, 0), shortened(report.machine.driver_build, longest_name)};
  if (!report.options.bench) return unit;  // Quick readings vary too much to compare.
  for (const auto& [place, typical] : typical_speeds(report)) {
    const Result& result = report.results[typical.index];
    Figure speed = figure_on(report, place.second, place.first, *result.metric(metric_names::throughput));
    speed.spread = own_spread(result);
    speed.peers += fmt::format("\n{} {}", std::max(result.workload, 1), result.gpu_clock);
    for (const auto& [option, size] : sizes_behind_speed(result)) speed.peers += fmt::format(" {}={}", option, size);
    unit.figures.push_back(std::move(speed));
  }
  for (const Series& series : report.history.series) {
    if (!series.sample.empty() || series.name != sensors::temperature.name || series.points.empty()) continue;
    Figure peak = figure_on(report, series.device, "peak temperature", {"", series.whole().highest, series.unit});
    peak.is_temperature = true;
    peak.peers += fmt::format("\n{}", report.options.burn_seconds.value_or(0));  // A unit gets hotter in a longer run.
    unit.figures.push_back(std::move(peak));
  }
  return unit;
}

BatchComparison compare_units(const std::vector<UnitFigures>& units, double speed_tolerance) {
  std::map<std::string, std::vector<std::pair<std::size_t, const Figure*>>> by_peers;
  for (std::size_t i = 0; i < units.size(); ++i) {
    for (const Figure& figure : units[i].figures) by_peers[figure.peers].emplace_back(i, &figure);
  }
  BatchComparison batch{{}, std::vector<std::vector<std::string>>(units.size())};
  for (const auto& [peers, figures] : by_peers) {
    std::vector<double> values;
    for (const auto& [unit, figure] : figures) values.push_back(figure->value);
    const Figure& first = *figures.front().second;
    const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
    const double middle = median(values);
    batch.comparisons.push_back({first.name, first.unit, first.gpu, values.size(), *lowest, middle, *highest});
    for (const auto& [unit, figure] : figures) {
      if (const auto oddity = oddity_of(*figure, middle, speed_tolerance)) batch.oddities[unit].push_back(*oddity);
    }
  }
  compare_driver_builds(units, batch);
  return batch;
}

}  // namespace shakedown
