#include "benchmark_summary.hpp"

#include <algorithm>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

using Row = BenchmarkSummary::Row;

constexpr double least_steadiness = 0.95;  // a ceiling's median speed, as a share of its best
constexpr double most_of_ceiling = 1.02;   // noise can put a version this far ahead of a true ceiling

double best(const std::vector<double>& seconds) { return *std::min_element(seconds.begin(), seconds.end()); }

bool is_faster(const Row& a, const Row& b) { return a.seconds < b.seconds; }

template <class Statistic>
std::vector<Row> rows_by(Statistic statistic, const std::vector<TimedRuns>& entries) {
  std::vector<Row> rows;
  rows.reserve(entries.size());
  for (const TimedRuns& entry : entries) rows.push_back({entry.name, statistic(entry.seconds)});
  return rows;
}

std::vector<std::string> ceiling_warnings(const std::vector<double>& ceiling_seconds, double fastest_seconds) {
  std::vector<std::string> warnings;
  const double steadiness = best(ceiling_seconds) / median(ceiling_seconds);
  if (steadiness < least_steadiness) {
    warnings.push_back(
        fmt::format("The limit is unsteady: its own median is only {:.2f} of its best reading.", steadiness));
  }
  if (best(ceiling_seconds) / fastest_seconds > most_of_ceiling) {
    warnings.emplace_back("A version beat the limit, so don't trust the limit.");
  }
  return warnings;
}

}  // namespace

JobSize::JobSize(std::size_t byte_count)
    : text(fmt::format("{:.1f} MB", static_cast<double>(byte_count) / 1e6)),
      amount(static_cast<double>(byte_count) / 1e9),
      rate_unit("GB/s"),
      bytes(byte_count) {}

JobSize::JobSize(Flops flops)
    : text(fmt::format("{:.1f} GFLOP", flops.count / 1e9)), amount(flops.count / 1e12), rate_unit("TFLOP/s") {}

JobSize::JobSize(StepCount step_count)
    : text(fmt::format("{} steps", step_count.count)),
      amount(static_cast<double>(step_count.count) / 1e3),
      rate_unit("steps/ms"),
      steps(step_count.count) {}

BenchmarkSummary summarize_benchmark(const std::vector<TimedRuns>& versions, const std::vector<TimedRuns>& ceilings,
                                     const std::vector<TimedRuns>& peers) {
  BenchmarkSummary summary;
  summary.versions = rows_by(median, versions);
  summary.ceilings = rows_by(best, ceilings);
  summary.peers = rows_by(median, peers);
  const auto fastest = std::min_element(summary.versions.begin(), summary.versions.end(), is_faster);
  summary.fastest_seconds = fastest->seconds;
  summary.spread = spread_of(versions[fastest - summary.versions.begin()].seconds);
  summary.speedup = summary.versions.front().seconds / summary.fastest_seconds;

  if (!peers.empty()) {
    summary.limit_seconds = std::min_element(summary.peers.begin(), summary.peers.end(), is_faster)->seconds;
  } else if (!ceilings.empty()) {
    const auto slowest = std::max_element(summary.ceilings.begin(), summary.ceilings.end(), is_faster);
    summary.limit_seconds = slowest->seconds;
    summary.limiting_ceiling = slowest - summary.ceilings.begin();
    summary.warnings = ceiling_warnings(ceilings[*summary.limiting_ceiling].seconds, summary.fastest_seconds);
  }
  return summary;
}

std::string benchmark_table(const BenchmarkSummary& summary, const JobSize& size, bool bench) {
  const std::optional<double> limit = summary.limit_seconds;
  const char* const share_title = summary.peers.empty() ? "  of limit" : "   of peer";
  const char* const unit = size.steps == 0 ? size.rate_unit : "us/step";
  std::string text = fmt::format("\n{:<36}{:>10}{:>10}{}\n", size.text, "ms", unit, limit ? share_title : "");

  const auto add_row = [&](const char* prefix, const Row& row, bool with_share) {
    const double figure =
        size.steps == 0 ? size.amount / row.seconds : row.seconds * 1e6 / static_cast<double>(size.steps);
    text += fmt::format("{:<36}{:>10.3f}{:>10.1f}", prefix + row.name, row.seconds * 1e3, figure);
    if (limit) text += fmt::format("{:>10}", with_share ? fmt::format("{:.2f}", *limit / row.seconds) : "-");
    text += '\n';
  };
  for (const Row& version : summary.versions) add_row("", version, true);
  for (std::size_t i = 0; i < summary.ceilings.size(); ++i) {
    add_row("limit: ", summary.ceilings[i], i == summary.limiting_ceiling);
  }
  for (const Row& peer : summary.peers) add_row(metric_names::peer_prefix, peer, true);

  text += fmt::format("The fastest version is {:.1f} times as fast as the first.\n", summary.speedup);
  if (bench) {
    for (const std::string& warning : summary.warnings) text += warning + '\n';
  } else {
    text += "These are quick readings; --bench gives figures worth quoting.\n";
  }
  return text + '\n';
}

std::vector<Metric> benchmark_metrics(const BenchmarkSummary& summary, const JobSize& size) {
  std::vector<Metric> metrics;
  const auto add_times = [&](const char* prefix, const std::vector<Row>& rows) {
    for (const Row& row : rows) metrics.push_back({prefix + row.name, row.seconds * 1e3, "ms"});
  };
  add_times(metric_names::time_prefix, summary.versions);
  metrics.push_back({metric_names::throughput, size.amount / summary.fastest_seconds, size.rate_unit});
  if (const std::optional<double> limit = summary.limit_seconds) {
    metrics.push_back({metric_names::ceiling, size.amount / *limit, size.rate_unit});
    metrics.push_back({metric_names::of_limit, *limit / summary.fastest_seconds, "ratio"});
  }
  add_times(metric_names::peer_prefix, summary.peers);
  metrics.push_back({metric_names::speedup, summary.speedup, "ratio"});
  metrics.push_back({metric_names::spread, summary.spread, "ratio"});
  return metrics;
}

}  // namespace shakedown
