#include "report/saved_fields.hpp"

#include <array>
#include <cmath>
#include <cstdlib>
#include <set>

#include <shakedown/text.hpp>

namespace shakedown {

// A name that this version doesn't know is read as the first, which fails.
NLOHMANN_JSON_SERIALIZE_ENUM(Ending::Kind, {{Ending::Kind::lost, "lost"},
                                            {Ending::Kind::exited, "exited"},
                                            {Ending::Kind::signalled, "signalled"},
                                            {Ending::Kind::not_started, "not_started"},
                                            {Ending::Kind::timed_out, "timed_out"},
                                            {Ending::Kind::stopped, "stopped"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Reason::State, {{Reason::State::not_checked, "not_checked"},
                                             {Reason::State::unmet, "unmet"},
                                             {Reason::State::met, "met"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Answer::Value, {{Answer::Value::unknown, "unknown"},
                                             {Answer::Value::yes, "yes"},
                                             {Answer::Value::no, "no"}})

void fields(Fields& field, RunOptions& options) {
  Selection& selection = options.selection;
  field("command", options.command);
  field("as", options.as, Saved::null_unless_set);
  field("samples_dirs", selection.folders);
  field("foreign", selection.foreign);
  field("foreign_args", selection.foreign_args, Saved::null_unless_set);
  field("simulate", selection.simulate, Saved::if_set);
  field("waive_codes", selection.waive_codes);
  field("launcher", selection.launcher);
  field("patterns", selection.patterns);
  field("exclude", selection.excludes);
  field("jobs", options.jobs);
  field("devices", options.devices);
  field("duration", options.duration);
  std::optional<int> repeat = options.duration ? options.repeat : options.repeat.value_or(1);
  field("repeat", field.is_reading() ? options.repeat : repeat);
  field("expects", options.expect);
  field("speed_tolerance", options.speed_tolerance);
  field("known_failures", options.known_failures, Saved::null_unless_set);
  field("bench", options.bench);
  field("preflight", options.preflight);
  field("require_gpu", options.require_gpu);
  field("require", options.required);
  field("sample_options", options.sample_options);
  field("burn_duration", options.burn_seconds);
  field("cpu_load", options.cpu_load);
  double timeout = options.timeout_seconds();
  field("timeout", timeout);
  if (!field.is_reading()) return;

  if (timeout != options.timeout_seconds()) options.timeout = timeout;  // Only then was it the user's choice.
  selection.default_dir = !selection.foreign;  // Where the samples were is no use on another machine.
  // Format 1 began with one value for each of these options. `device` may also be "all".
  const auto adopt = [&](const char* name, auto& list) {
    const Json* value = field.find(name);
    if (list.empty() && value != nullptr && *value != "all" && *value != Json("")) {
      list.push_back(value_of<std::decay_t<decltype(list.front())>>(*value));
    }
  };
  adopt("samples_dir", selection.folders);
  adopt("device", options.devices);
  adopt("expect", options.expect);
}

void fields(Fields& field, HostPlatform& platform) {
  field("model", platform.model);
  field("l4t", platform.l4t);
  field("power_mode", platform.power_mode);
  field("container", platform.container);
  field("wsl", platform.wsl);
  field("serial", platform.serial, Saved::if_set);
}

void fields(Fields& field, Answer& answer) {
  field("answer", answer.value, Saved::required);
  field("evidence", answer.evidence);
}

struct SavedDevice {
  DeviceFacts gpu;
  std::string serial;
  CapabilityAnswers capabilities;
};

void fields(Fields& field, SavedDevice& device) {
  fields(field, device.gpu);
  field("serial", device.serial, Saved::null_unless_set);
  field("capabilities", device.capabilities);
}

void fields(Fields& field, Machine& machine) {
  field("host", machine.host, Saved::required);
  field("architecture", machine.architecture);
  field("platform", machine.platform);
  std::vector<SavedDevice> devices;
  devices.reserve(machine.devices.size());
  for (std::size_t i = 0; i < machine.devices.size(); ++i) {
    devices.push_back({machine.devices[i], machine.serial_of(i), machine.capabilities(i)});
  }
  field("devices", devices);
  for (std::size_t i = machine.devices.size(); i < devices.size(); ++i) {
    machine.devices.push_back(devices[i].gpu);
    machine.gpu_serials.push_back(devices[i].serial);
    machine.saved_capabilities.push_back(devices[i].capabilities);
  }
  field("gpu_problem", machine.gpu_problem, Saved::null_unless_set);
  field("failure", machine.failure, Saved::if_set);
  field("emulating", machine.emulating, Saved::null_unless_set);
  field("emulation_notes", machine.emulation_notes);
}

// A whole number is written without ".0". Six digits are more than any sensor has.
Json short_number(double value) {
  if (value == std::round(value) && std::abs(value) < 1e15) return static_cast<long long>(value);
  return std::strtod(fmt::format("{:.6g}", value).c_str(), nullptr);
}

void to_json(Json& json, const Series::Point& point) {
  json = {short_number(std::round(point.seconds * 100) / 100), short_number(point.lowest), short_number(point.mean),
          short_number(point.highest), point.readings};
}

void from_json(const Json& json, Series::Point& point) {
  const auto [seconds, lowest, mean, highest, readings] = value_of<std::array<double, 5>>(json);
  if (readings < 1 || readings > 1e15) throw BadValue(json, "a point's fifth number is how many readings it holds");
  point = {seconds, lowest, mean, highest, static_cast<std::size_t>(readings)};
}

void fields(Fields& field, Series& series) {
  field("device", series.device);
  field("sample", series.sample, Saved::null_unless_set);
  field("name", series.name, Saved::required);
  field("unit", series.unit);
  for (const auto& [name, value] :
       {std::pair{"first", &series.first}, {"last", &series.last}, {"last_seconds", &series.last_seconds}}) {
    if (field.is_reading()) field(name, *value);
    field.derived(name, series.points.empty() ? Json() : short_number(*value));
  }
  field("missed", series.missed);
  field("longest_gap", series.longest_gap, Saved::if_set);
  field("step_seconds", series.step_seconds);
  field("points", series.points, Saved::required);
  if (!(series.step_seconds > 0)) series.step_seconds = Series().step_seconds;
}

void fields(Fields& field, Xid& xid) {
  field("device", xid.device);
  field("xid", xid.number);
}

void fields(Fields& field, KernelMessage& message) {
  bool of_switch = message.kind == KernelMessage::Kind::switch_xid;
  field("xid", message.xid);
  field("of_switch", of_switch);
  field("fatal", message.fatal);
  field("text", message.text);
  if (field.is_reading()) message.kind = of_switch ? KernelMessage::Kind::switch_xid : KernelMessage::Kind::xid;
}

void fields(Fields& field, Health& health) {
  field("before", health.before);
  field("after", health.after);
  field("logged", health.logged);
}

void fields(Fields& field, SampleDescription& sample) {
  field("name", sample.name, Saved::required);
  field("needs", sample.needs);
  field("uses_if_present", sample.uses_if_present, Saved::if_set);
  field("family", sample.family, Saved::if_set);
}

void fields(Fields& field, Running& job) {
  field("sample", job.sample, Saved::required);
  field("device", job.device);
  field("attempt", job.attempt);
}

void fields(Fields& field, SavedTally& tally) {
  field("sample", tally.place.first, Saved::required);
  field("device", tally.place.second);
  field("passed", tally.passed);
  field("waived", tally.waived);
  field("failed", tally.failed);
  field("known_failures", tally.known_failures);
}

void fields(Fields& field, KnownFailure& known) {
  field("sample", known.sample, Saved::required);
  field("reason", known.reason, Saved::required);
  field("cause", known.cause, Saved::if_set);
  field("device", known.device);
}

void fields(Fields& field, GoodResult& good) {
  field("sample", good.sample, Saved::required);
  field("device", good.device);
  field("family", good.family, Saved::if_set);
  field("waived", good.waived, Saved::if_set);
  field("workload", good.workload, Saved::if_set);
  field("sizes", good.sizes, Saved::if_set);
  field("speed", good.speed, Saved::if_set);
  field("spread", good.spread, Saved::if_set);
  field("gpu_clock", good.gpu_clock, Saved::if_set);
  field("memory_tested", good.memory_tested, Saved::if_set);
  field("lanes", good.lanes, Saved::if_set);
  field("nvlinks", good.nvlinks, Saved::if_set);
  field("sensors", good.sensors, Saved::if_set);
  field("cores", good.cores, Saved::if_set);
}

void fields(Fields& field, Expectation& expectation) {
  field("name", expectation.name, Saved::required);
  field("command", expectation.command, Saved::null_unless_set);
  field("gpus", expectation.gpus);
  field("driver_build", expectation.driver_build, Saved::null_unless_set);
  field("power_mode", expectation.power_mode, Saved::null_unless_set);
  field("bench", expectation.bench);
  field("speed_tolerance", expectation.speed_tolerance);
  field("duration", expectation.duration, Saved::null_unless_set);
  field("seconds", expectation.seconds);
  field("repeat", expectation.repeat, Saved::if_set);
  field("has_foreign_args", expectation.has_foreign_args, Saved::if_set);
  field("sample_options", expectation.sample_options);
  field("results", expectation.results);
}

void fields(Fields& field, Ending& ending) {
  field("kind", ending.kind, Saved::required);
  field("code", ending.code);
  field("left_unkillable", ending.left_unkillable, Saved::if_set);
}

void fields(Fields& field, Observation& observation) {
  field("attachment_problem", observation.attachment_problem, Saved::if_set);
  field("library_failed", observation.library_failed, Saved::if_set);
  field("audited", observation.audited, Saved::if_set);
  field("used", observation.used, Saved::if_set);
  field("overflowed", observation.overflowed, Saved::if_set);
  field("injected_error", observation.injected_error, Saved::if_set);
  field("injected", observation.injected);
}

void fields(Fields& field, Sag& sag) {
  field("level", sag.level);
  field("slowest", sag.slowest);
  field("seconds", sag.seconds);
}

void fields(Fields& field, CoreWork& work) {
  field("core", work.core, Saved::required);
  field("rounds", work.rounds);
  field("wrong_rounds", work.wrong_rounds);
  field("busy_seconds", work.busy_seconds);
  field("longest_pause", work.longest_pause);
}

void fields(Fields& field, Record& record) {
  field("ending", record.ending);
  Fields reported = field.object("reported");
  verdict_fields(reported, record.reported);
  field("no_result", record.no_result, Saved::if_set);
  field("silent_seconds", record.silent_seconds, Saved::if_set);
  field("measurement", record.measurement);
  field("observation", record.observation, Saved::if_set);
  field("sag", record.sag, Saved::if_set);
  field("asked_seconds", record.asked_seconds, Saved::if_set);
  field("cores", record.cores, Saved::if_set);
}

void fields(Fields& field, Reason& reason) {
  field("demand", reason.demand, Saved::required);
  field("state", reason.state, Saved::required);
  if (reason.is_met()) return;
  field("cause", reason.failure.cause);
  field("message", reason.failure.message);
}

void fields(Fields& field, SavedResult& result) {
  Verdict& verdict = result.verdict;
  fields(field, static_cast<Result&>(verdict));
  field("by_exit_code", verdict.by_exit_code, Saved::if_set);
  field("exit_code", verdict.exit_code, Saved::if_set);
  field("known_failure", verdict.known_failure, Saved::if_set);
  field("note", verdict.note, Saved::if_set);
  field("reasons", verdict.reasons);
  field("record", result.record, Saved::if_set);
}

Record SavedResult::to_record() const {
  Record whole = record.value_or(Record{verdict});
  whole.reported = verdict.with_outcome_of(whole.reported);
  if (whole.ending) whole.ending->seconds = verdict.seconds;
  whole.saved_verdict = verdict;
  return whole;
}

namespace {

// A saved tally adds the results that aren't listed. It can't take a listed one away. Where it counts a kind of result
// that is not listed at all, one record stands in for those, so that every format shows them.
void add_unlisted(SavedTally saved, Tally listed, Report& report) {
  std::array<Verdict, 4> kinds;
  kinds[1].known_failure = "the reason is not listed";
  kinds[2].waive({}, "");
  kinds[3].pass();
  for (Verdict& kind : kinds) {
    const std::size_t count = saved.count_for(kind);
    if (count <= listed.count_for(kind)) continue;
    if (listed.count_for(kind) == 0) {
      std::tie(kind.sample, kind.device) = saved.place;
      kind.message = fmt::format("the report counts {} such results, and lists none of them", count);
      report.records.push_back(SavedResult{kind, {}}.to_record());
      ++listed.count_for(kind);
    }
    report.unlisted[saved.place].count_for(kind) = count - listed.count_for(kind);
  }
}

void result_fields(Fields& field, Report& report) {
  std::vector<SavedTally> tallies;
  for (const auto& [place, tally] : report.tallies()) tallies.push_back({tally, place});
  std::vector<SavedResult> results;
  results.reserve(report.results.size());
  for (const Verdict& verdict : report.results) {
    results.push_back({verdict, verdict.record ? std::optional(report.records[*verdict.record]) : std::nullopt});
  }
  field("tallies", tallies);
  field("running", report.running);
  field("results", results, Saved::required);
  if (!field.is_reading()) return;

  Tallies listed;
  for (const SavedResult& result : results) {
    report.records.push_back(result.to_record());
    ++listed[{result.verdict.sample, result.verdict.device}].count_for(result.verdict);
  }
  for (const SavedTally& tally : tallies) add_unlisted(tally, listed[tally.place], report);
}

// Version 0.1 saved no descriptions. The needs that a sample lacked are the ones that matter.
void describe_from_results(Report& report) {
  std::set<std::string> described;
  for (const Record& record : report.records) {
    const std::string& name = record.reported.sample;
    if (is_check_name(name) || !described.insert(name).second) continue;
    const std::size_t run = report.options.selection.foreign ? name.rfind(".run") : std::string::npos;
    report.samples.push_back({name, record.reported.missing, {}, run == std::string::npos ? "" : name.substr(0, run)});
  }
}

}  // namespace

void fields(Fields& field, Report& report) {
  Machine& machine = report.machine;
  if (field.is_reading()) report.version = report.toolkit = "?";
  field.derived("format", 1);
  field("complete", report.complete);
  field("interrupted", report.interrupted, Saved::if_set);
  field("saved_by", report.saved_by, Saved::if_set);
  field("time", report.time);
  field("seconds", report.seconds);
  field("options", report.options);
  field("machine", machine, Saved::required);
  Fields versions = field.object("versions");
  versions("shakedown", report.version);
  versions("toolkit", report.toolkit);
  versions.derived("driver", machine.devices.empty() ? Json() : Json(version_text(machine.devices.front().driver)));
  versions("driver_build", machine.driver_build, Saved::null_unless_set);
  field("notes", report.notes);
  // The first release's `fleet` gave the reason as a note, in a report that describes no machine.
  const bool is_stand_in = !report.complete && machine.architecture.empty() && !report.notes.empty();
  if (field.is_reading() && is_stand_in) report.no_report = report.notes.back();
  field("no_report", report.no_report, Saved::if_set);
  field("planned", report.planned);
  field("samples", report.samples);
  field("absent_samples", report.absent_samples, Saved::if_set);
  field("expectations", report.demands.expectations, Saved::if_set);
  field("known_failures", report.demands.known_failures, Saved::if_set);
  field("series", report.history.series, Saved::if_set);
  field("xids", report.history.xids, report.history.series.empty() ? Saved::if_set : Saved::always);
  field("health", report.health, Saved::if_set);
  result_fields(field, report);
  if (field.is_reading() && report.samples.empty()) describe_from_results(report);
}

}  // namespace shakedown
