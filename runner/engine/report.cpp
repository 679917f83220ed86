#include "report.hpp"

#include <array>
#include <ctime>

#include <shakedown/json.hpp>

#include "bounded_log.hpp"

namespace shakedown {
namespace {

constexpr std::size_t room_for_all_logs = std::size_t{4} << 20;
constexpr std::size_t room_for_failure_logs = std::size_t{8} << 20;

void trim_for(std::size_t report_size, Result& result) {
  const bool failed = result.status == Status::failed;
  if (report_size < (failed ? room_for_failure_logs : room_for_all_logs)) return;
  result.log = shortened(result.log, failed ? 200 : 0);
  result.message = shortened(result.message, 300);
  result.explanation = result.explanation.substr(0, std::min<std::size_t>(result.explanation.find('\n'), 200));
  if (report_size >= room_for_failure_logs) result.metrics = {};
}

template <class T>
Json value_or(const std::optional<T>& value, const Json& fallback) {
  return value ? Json(*value) : fallback;
}

Json options_json(const RunOptions& options) {
  return {{"command", options.command},
          {"as", options.as.empty() ? Json() : Json(options.as)},
          {"samples_dir", options.selection.samples_dir},
          {"patterns", options.selection.patterns},
          {"exclude", options.selection.excludes},
          {"timeout", options.timeout_seconds()},
          {"jobs", options.jobs},
          {"device", value_or(options.device, "all")},
          {"repeat", options.repeat},
          {"bench", options.bench},
          {"preflight", options.preflight},
          {"require_gpu", options.require_gpu},
          {"require", options.required}};
}

}  // namespace

void Report::add(Result result) {
  trim_for(results_json_.size(), result);
  results_json_ += (results.empty() ? "\n    " : ",\n    ") + json_text(result);
  results.push_back(std::move(result));
}

std::string Report::json() const {
  Json running_json = Json::array();
  for (const Running& job : running) {
    running_json.push_back({{"sample", job.sample}, {"device", job.device}, {"attempt", job.attempt}});
  }
  const Json driver = machine.devices.empty() ? Json() : Json(version_text(machine.devices.front().driver));
  const Json head = {
      {"format", 1},
      {"complete", complete},
      {"time", time},
      {"seconds", seconds},
      {"versions",
       {{"shakedown", SHAKEDOWN_VERSION}, {"toolkit", version_text(SHAKEDOWN_TOOLKIT_VERSION)}, {"driver", driver}}},
      {"options", options_json(options)},
      {"machine",
       {{"host", machine.host},
        {"architecture", machine.architecture},
        {"devices", machine.devices},
        {"gpu_problem", machine.gpu_problem.empty() ? Json() : Json(machine.gpu_problem)},
        {"emulating", machine.emulating.empty() ? Json() : Json(machine.emulating)},
        {"emulation_notes", machine.emulation_notes}}},
      {"planned", planned},
      {"running", running_json}};

  std::string text = json_text(head, 2);
  text.resize(text.size() - std::string_view("\n}").size());
  text.reserve(text.size() + results_json_.size() + 32);
  return std::move(text.append(",\n  \"results\": [").append(results_json_).append("\n  ]\n}\n"));
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace shakedown
