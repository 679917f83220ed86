#include "fleet/gather.hpp"

#include <shakedown/output_file.hpp>
#include <shakedown/text.hpp>

#include "process/abnormal_end.hpp"
#include "process/scratch_folder.hpp"
#include "report/saved_report.hpp"
#include "support/time.hpp"

namespace shakedown {
namespace {

constexpr int seconds_to_wind_up = 10;
constexpr int seconds_to_connect = 30;

std::string file_of(const std::string& host, const std::string& folder) { return folder + "/" + host + ".json"; }

std::string failure_report(const std::string& host, const std::string& why) {
  Report report;
  report.time = utc_now();
  report.machine.host = host;
  report.notes = {why};
  return report.json();
}

// The deadline is kept on the host, where it still holds if the connection is lost. The runner answers SIGTERM with
// what it has so far.
Command command_for(const std::string& host, const Transport& transport, const Gathering& gathering) {
  Words remote{"timeout",
               "-k",
               std::to_string(seconds_to_wind_up),
               format("{}", gathering.timeout_seconds),
               gathering.remote,
               "run",
               "--json",
               "-"};
  remote.insert(remote.end(), gathering.run_arguments.begin(), gathering.run_arguments.end());
  return {transport.command_for(host, remote),
          {},
          gathering.timeout_seconds + seconds_to_wind_up + seconds_to_connect,
          /*errors_apart=*/true,
          /*output_limit=*/std::size_t{32} << 20};
}

std::string why_no_report(const Outcome& outcome) {
  constexpr int timed_out = 124;
  if (const std::optional<Result> failure = judge_abnormal_end(outcome, "the connection")) return failure->message;
  if (outcome.ending.code == timed_out) return "it was still running at the timeout";
  const std::string& errors = outcome.errors;
  return format("{}, with exit code {}. {}",
                outcome.output.empty() ? "it gave no report" : "what it returned is no report to trust",
                outcome.ending.code, errors.substr(errors.size() - std::min<std::size_t>(errors.size(), 220)));
}

std::string report_from(const std::string& host, const Outcome& outcome, const ScratchFolder& scratch) {
  try {
    OutputFile(scratch.file("answer")).write(outcome.output);
    const bool exited_well = outcome.ending.kind == Ending::Kind::exited && outcome.ending.code == 0;
    if (!read_report(scratch.file("answer")).is_green() || exited_well) return outcome.output;
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): the host's own words say more
  }
  return failure_report(host, why_no_report(outcome));
}

}  // namespace

int gather(Children& children, const Transport& transport, const Gathering& gathering) {
  const Words& hosts = transport.hosts;
  // First, so that an earlier run's green file can't stand in for a host that this one never hears from.
  for (const std::string& host : hosts) {
    OutputFile(file_of(host, gathering.folder)).write(failure_report(host, "the run was stopped before it answered"));
  }
  const ScratchFolder scratch;
  try {
    for (std::size_t next = 0; next < hosts.size() || children.count() > 0;) {
      for (; next < hosts.size() && children.count() < gathering.at_once; ++next) {
        children.start(next, command_for(hosts[next], transport, gathering));
      }
      gathering.progress(next - children.count());
      for (const auto& [id, outcome] : children.wait(std::chrono::seconds(1))) {
        OutputFile(file_of(hosts[id], gathering.folder)).write(report_from(hosts[id], outcome, scratch));
      }
    }
  } catch (const Interrupted& interrupted) {
    return interrupted.signal;
  }
  return 0;
}

Fleet read_gathered(const Words& hosts, const std::string& folder) {
  Fleet fleet;
  for (const std::string& host : hosts) {
    Report report = read_report(file_of(host, folder));
    report.machine.host = host;  // boards fresh from one image all call themselves the same
    fleet.add(host + ".json", report);
  }
  return fleet;
}

}  // namespace shakedown
