#include "report/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

#include "report/sudden_death.hpp"
#include "support/bounded_log.hpp"

namespace shakedown {
namespace {

constexpr std::size_t longest_list = 1000;  // in bytes. The JSON always has the whole of it.

void add_to(std::vector<Group>& groups, const std::string& key, const Verdict& result) {
  const std::string cause = cause_of(result);
  auto group = std::find_if(groups.begin(), groups.end(),
                            [&](const Group& other) { return other.cause == cause && other.key == key; });
  if (group == groups.end()) group = groups.insert(groups.end(), {cause, key, {}});
  group->results.push_back(&result);
}

void remark_on_tallies(const Report& report, std::vector<std::string>& remarks) {
  std::set<SampleOnDevice> listed_as_failing;
  for (const Verdict& result : report.results) {
    if (!result.known_failure.empty()) listed_as_failing.insert({result.sample, result.device});
  }
  for (const auto& [place, tally] : report.tallies()) {
    const std::string name = place_text(report, place.first, place.second);
    const std::size_t failures = tally.failed + tally.known_failures;
    if (tally.passed == tally.total() && listed_as_failing.count(place) != 0) {
      remarks.push_back(fmt::format("NOW PASSES: {}. Take it off the list of known failures.", name));
    } else if (failures > 0 && failures < tally.total()) {
      remarks.push_back(fmt::format("INTERMITTENT: {} failed {} of {} attempts.", name, failures, tally.total()));
    } else if (tally.passed > 0 && tally.waived > 0) {
      remarks.push_back(
          fmt::format("INTERMITTENT: {} was waived in {} of {} attempts.", name, tally.waived, tally.total()));
    }
  }
}

void remark_on_notes(const Report& report, std::vector<std::string>& remarks) {
  std::set<SampleOnDevice> noted;
  for (const Verdict& result : report.results) {
    if (result.note.empty() || !noted.insert({result.sample, result.device}).second) continue;
    remarks.push_back(fmt::format("NOTE on {}: {}", place_text(report, result.sample, result.device), result.note));
  }
}

void remark_on_unknown_facts(const Machine& machine, std::vector<std::string>& remarks) {
  for (std::size_t device = 0; device < machine.devices.size(); ++device) {
    std::vector<std::string> facts;
    for (const auto& [name, value] : machine.devices[device].unknown_attributes) facts.push_back(name + " is " + value);
    if (facts.empty()) continue;
    remarks.push_back(fmt::format("GPU {} has facts that this version doesn't know: {}.", device,
                                  shortened(join(facts, ", "), longest_list)));
  }
}

void remark_on_sensors(const Report& report, std::vector<std::string>& remarks) {
  std::map<int, std::vector<std::string>> never, at_times;
  for (const Series& series : report.history.series) {
    if (series.sample.empty() && series.missed > 0)
      (series.points.empty() ? never : at_times)[series.device].push_back(series.name);
  }
  for (const auto& [words, lists] : {std::pair{"Not measured", &never}, {"Not measured all of the time", &at_times}}) {
    for (const auto& [device, names] : *lists) {
      remarks.push_back(
          fmt::format("{}: {}.", place_text(report, words, device), shortened(join(names, ", "), longest_list)));
    }
  }
}

// The formats give these a place of their own, as the sample's speed, and its log has them in a table.
bool is_of_a_benchmark(const Metric& metric) {
  using namespace metric_names;
  static const std::vector<std::string> names{throughput, ceiling, of_limit, speedup, spread};
  return contains(names, metric.name) || starts_with(metric.name, time_prefix) || starts_with(metric.name, peer_prefix);
}

}  // namespace

std::string cause_of(const Result& result) {
  if (result.cause) return result.cause->name;
  return result.missing.empty() ? "no stated need" : join(result.missing, ", ");
}

Summary summarize(const std::vector<Verdict>& results) {
  Summary summary;
  for (const Verdict& result : results) {
    if (result.status == Status::waived) {
      add_to(summary.waivers, result.message, result);
    } else if (result.is_known_failure()) {
      summary.known_failures.push_back(&result);
    } else if (result.status == Status::failed) {
      add_to(summary.failures, result.explanation.substr(0, result.explanation.find('\n')) + result.cure, result);
    }
  }
  return summary;
}

std::string counts_text(const Report& report) {
  const Tally total = report.total();
  std::string text = fmt::format("{} passed, {} waived, {} failed", total.passed, total.waived, total.failed);
  if (const std::size_t known = total.known_failures)
    text += fmt::format(", {} known failure{}", known, known == 1 ? "" : "s");
  text += fmt::format(" in {:.1f} s", report.seconds);
  if (report.is_simulated()) text += ", on the simulated GPU";
  return report.machine.emulating.empty() ? text : text + ", emulated as " + report.machine.emulating;
}

std::string speed_text(const Result& result) {
  std::vector<std::string> parts;
  if (const Metric* speed = result.metric(metric_names::throughput))
    parts.push_back(fmt::format("{:.1f} {}", speed->value, speed->unit));
  std::string limit = "the limit";
  double least_time = INFINITY;
  for (const Metric& metric : result.metrics) {
    if (!starts_with(metric.name, metric_names::peer_prefix) || metric.value >= least_time) continue;
    limit = metric.name.substr(metric.name.find(' ') + 1);
    least_time = metric.value;
  }
  if (const Metric* share = result.metric(metric_names::of_limit))
    parts.push_back(fmt::format("{:.2f} of {}", share->value, limit));
  return join(parts, ", ");
}

std::string pass_text(const Report& report, const Result& result) {
  if (is_check_name(result.sample)) return result.message;
  if (report.is_simulated()) return "simulated";
  return report.options.bench ? speed_text(result) : "";
}

std::string other_metrics_text(const Result& result) {
  std::vector<std::string> parts;
  for (const Metric& metric : result.metrics) {
    const bool is_number = metric.other_value.empty();
    if (is_number && is_of_a_benchmark(metric)) continue;
    const std::string value = is_number ? fmt::format("{:.6g}", metric.value) : metric.other_value;
    parts.push_back(fmt::format("{}: {}{}{}", metric.name, value, metric.unit.empty() ? "" : " ", metric.unit));
  }
  return shortened(join(parts, "; "), longest_list);
}

std::string place_text(const Report& report, const std::string& sample, int device) {
  return report.names_its_gpus() ? fmt::format("{} on GPU {}", sample, device) : sample;
}

std::string running_text(const Report& report) {
  const auto place = [&](const Running& job) { return place_text(report, job.sample, job.device); };
  return join(texts_of(report.running, place), ", ");
}

std::vector<std::string> remarks_on(const Report& report) {
  std::vector<std::string> remarks;
  if (report.options.selection.foreign) remarks.emplace_back("These verdicts rest on the exit code alone.");
  if (report.is_simulated()) {
    remarks.emplace_back("SIMULATED: no real GPU ran these samples, so they say nothing of speed or of any hardware.");
  }
  remark_on_tallies(report, remarks);
  remark_on_notes(report, remarks);
  remark_on_unknown_facts(report.machine, remarks);
  remark_on_sensors(report, remarks);
  const Tally total = report.total();
  if (total.total() > report.results.size()) {
    remarks.push_back(
        fmt::format("All {} results are counted, and {} are listed.", total.total(), report.results.size()));
  }
  if (!report.no_report.empty() && !contains(report.notes, report.no_report)) remarks.push_back(report.no_report);
  if (!report.complete) {
    remarks.push_back(fmt::format("Stopped early, after {} of {} runs.", total.total(), report.planned));
    if (!report.running.empty()) remarks.back() += fmt::format(" Running then: {}.", running_text(report));
  } else if (total.waived == total.total()) {
    remarks.emplace_back("Nothing ran on a GPU: every sample was waived.");
    if (report.machine.devices.empty()) remarks.back() += " To make that a failure, use --require-gpu.";
  }
  for (std::string& remark : remarks_on_deaths(report)) remarks.push_back(std::move(remark));
  return remarks;
}

}  // namespace shakedown
