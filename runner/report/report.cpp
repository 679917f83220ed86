#include "report/report.hpp"

#include <shakedown/json.hpp>

#include "machine/platform_json.hpp"
#include "report/run_options_json.hpp"
#include "support/bounded_log.hpp"

namespace shakedown {
namespace {

constexpr std::size_t room_for_all_logs = std::size_t{4} << 20;
constexpr std::size_t room_for_failure_logs = std::size_t{8} << 20;

// The report is saved after every result, which for hours on end would wear a board's flash out if it were large.
constexpr std::size_t listed_with_repeat = 10'000;
constexpr std::size_t listed_with_duration = 500;
constexpr std::size_t listed_of_each_kind = 10;

void trim_for(std::size_t report_size, Result& result) {
  if (result.attempt > 1) result.timelines = {};
  const bool failed = result.status == Status::failed;
  if (report_size < (failed ? room_for_failure_logs : room_for_all_logs)) return;
  result.timelines = {};
  result.log = shortened(result.log, failed ? 200 : 0);
  result.message = shortened(result.message, 300);
  result.explanation = result.explanation.substr(0, std::min<std::size_t>(result.explanation.find('\n'), 200));
  if (report_size >= room_for_failure_logs) result.metrics = {};
}

Json tallies_json(const std::map<SampleOnDevice, Tally>& tallies) {
  Json list = Json::array();
  for (const auto& [place, tally] : tallies) {
    list.push_back({{"sample", place.first},
                    {"device", place.second},
                    {"passed", tally.passed},
                    {"waived", tally.waived},
                    {"failed", tally.failed},
                    {"known_failures", tally.known_failures}});
  }
  return list;
}

}  // namespace

std::size_t& Tally::count_for(const Result& result) {
  if (result.status == Status::failed) return result.is_known_failure() ? known_failures : failed;
  return result.status == Status::passed ? passed : waived;
}

Tally Report::total() const {
  Tally sum;
  for (const auto& [place, tally] : tallies) {
    sum = {sum.passed + tally.passed, sum.waived + tally.waived, sum.failed + tally.failed,
           sum.known_failures + tally.known_failures};
  }
  return sum;
}

void Report::add(Result result) {
  const std::size_t of_its_kind = ++tallies[{result.sample, result.device}].count_for(result);
  const bool list_is_full = results.size() >= (options.duration ? listed_with_duration : listed_with_repeat);
  if (list_is_full && of_its_kind > (result.status == Status::failed ? listed_of_each_kind : 1)) return;
  trim_for(results_json_.size(), result);
  results_json_ += (results.empty() ? "\n    " : ",\n    ") + json_text(result);
  results.push_back(std::move(result));
}

std::string Report::json() const {
  if (!saved_json.empty()) return saved_json;
  Json running_json = Json::array();
  for (const Running& job : running) {
    running_json.push_back({{"sample", job.sample}, {"device", job.device}, {"attempt", job.attempt}});
  }
  const Json driver = machine.devices.empty() ? Json() : Json(version_text(machine.devices.front().driver));
  const Json head = {{"format", 1},
                     {"complete", complete},
                     {"time", time},
                     {"seconds", seconds},
                     {"versions", {{"shakedown", version}, {"toolkit", toolkit}, {"driver", driver}}},
                     {"options", options_json(options)},
                     {"machine",
                      {{"host", machine.host},
                       {"architecture", machine.architecture},
                       {"platform", machine.platform},
                       {"devices", machine.devices},
                       {"gpu_problem", text_or_null(machine.gpu_problem)},
                       {"emulating", text_or_null(machine.emulating)},
                       {"emulation_notes", machine.emulation_notes}}},
                     {"notes", notes},
                     {"planned", planned},
                     {"tallies", tallies_json(tallies)},
                     {"running", running_json}};

  std::string text = json_text(head, 2);
  text.resize(text.size() - std::string_view("\n}").size());
  text.reserve(text.size() + results_json_.size() + 32);
  return std::move(text.append(",\n  \"results\": [").append(results_json_).append("\n  ]\n}\n"));
}

}  // namespace shakedown
