// What happened in a run. Running only appends records, and none of them holds a verdict of the runner's.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "machine/machine.hpp"
#include "process/warden.hpp"
#include "report/history.hpp"
#include "report/run_options.hpp"
#include "report/verdict.hpp"

namespace shakedown {

// What a selected program said of itself, or what the user's file of arguments said of a foreign one.
struct SampleDescription {
  std::string name;  // of its file, or its path if two files share a name
  std::vector<std::string> needs = {};
  std::vector<std::string> uses_if_present = {};
  std::string family = {};  // a foreign program's name, if this is one of its several runs
};

// What the injected library saw of a program.
struct Observation {
  std::string attachment_problem;  // why the library did not attach, if it did not
  bool library_failed = false;
  bool audited = false;
  std::map<std::string, std::string> used = {};  // the capabilities, each with the first call that showed it
  bool overflowed = false;                       // Some calls could not be counted.
  std::string injected_error = {};               // that was asked for
  bool injected = false;                         // The program made the call at which that error is aimed.
};

// The speeds of a long load, as means over windows of time.
struct Sag {
  double level = 0;  // after warming up. It is 0 if the load was too short to have later windows
  double slowest = 0;
  double seconds = 0;  // into the run, when the slowest window began

  double percent() const { return level > 0 ? 100 * (1 - slowest / level) : 0; }
};

// What one CPU core did in a burn-in's CPU load.
struct CoreWork {
  int core = 0;  // as Linux numbers them
  std::size_t rounds = 0;
  std::size_t wrong_rounds = 0;
  double busy_seconds = 0;
  double longest_pause = 0;  // in seconds, in which it finished no round
};

double busy_share(const std::vector<CoreWork>& cores, double seconds);  // of all their time, from 0 to 1

// One run of one program on one GPU.
struct Record {
  // What the program reported, under the runner's names for the sample, the GPU and the attempt, and with its log.
  // For a program that was not started, this says why not.
  Result reported;
  std::optional<Ending> ending = {};  // Empty if it was not started.
  std::string no_result = {};         // why its result file could not be read, if it could not
  double silent_seconds = 0;          // If not 0, it was stopped for reporting no progress for so long.
  int measurement = 1;                // A benchmark that is too slow is measured again, and the last time counts.
  std::optional<Observation> observation = {};
  std::optional<Sag> sag = {};
  double asked_seconds = 0;                   // that a burn-in's load was to last
  std::optional<Verdict> saved_verdict = {};  // Only in a report that was read.
  std::vector<CoreWork> cores = {};           // of the CPU load
};

// What a burn-in reads only before and after its load.
struct Health {
  std::vector<GpuTelemetry> before, after;  // of all GPUs that NVML reaches, tested or not
  KernelLog logged;                         // the Xid and SXid lines that came in between

  const std::vector<GpuTelemetry>& latest() const { return after.empty() ? before : after; }
};

struct Running {
  std::string sample;
  int device = 0;
  int attempt = 1;
};

struct Tally {
  std::size_t passed = 0;
  std::size_t waived = 0;
  std::size_t failed = 0;
  std::size_t known_failures = 0;  // these are not in `failed`

  std::size_t& count_for(const Verdict& verdict);
  std::size_t total() const { return passed + waived + failed + known_failures; }
  Tally& operator+=(const Tally& other);
};

using SampleOnDevice = std::pair<std::string, int>;
using Tallies = std::map<SampleOnDevice, Tally>;

// The toolkit that built this runner, as "13.0", or "none" in a light build.
std::string own_toolkit_text();

struct RunRecords {
  std::string version = SHAKEDOWN_VERSION;
  std::string toolkit = own_toolkit_text();
  std::string saved_by;  // the command that wrote the file, if that is not the one that ran
  bool complete = false;
  bool interrupted = false;  // A signal or an error stopped the run, and the runner lived to say so.
  std::string time;          // of the start, in UTC
  double seconds = 0;
  RunOptions options;
  Machine machine;
  std::size_t planned = 0;
  std::vector<std::string> notes;
  std::vector<SampleDescription> samples;
  std::vector<std::string> absent_samples;  // Shakedown's own, which were selected and are not beside the runner
  std::vector<Record> records;
  Tallies unlisted;  // A long run counts its later verdicts, and keeps no record of them.
  std::vector<Running> running;
  History history;
  std::optional<Health> health;
  std::string no_report;  // Why a host gave no report, if `fleet` wrote this one in its place.

  const SampleDescription* sample(const std::string& name) const;
  // The GPUs that are tested. With none, each sample still runs once, to give its own verdict.
  std::vector<int> devices() const;
  bool tests_an_integrated_gpu() const;
  bool is_simulated() const { return options.selection.simulate || machine.is_simulated(); }
  // Whether a result must say which GPU it is from.
  bool names_its_gpus() const { return machine.devices.size() > 1 && !(is_simulated() && devices() == std::vector{0}); }
  int toolkit_version() const;     // as CUDA numbers versions, or 0 if there was none
  std::string build_text() const;  // as "Shakedown 0.2.0, built with CUDA 13.0"
};

}  // namespace shakedown
