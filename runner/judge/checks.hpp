// The demands that the judge weighs. Each group is in a file of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace shakedown {

// A verdict before it is decided.
struct Check {
  Result if_met;  // the verdict if every demand is met: a pass or a waiver
  std::vector<Reason> reasons = {};
  std::string note = {};
};

// Demands on the machine or on the run as a whole. Those with one name and device make one check.
struct Checks {
  Check& add(const std::string& name, int device, Reason reason);

  std::vector<Check> list;
};

// For a pass or a waiver: that the driver works, that no GPU was lost, and --require-gpu and --require.
std::vector<Reason> machine_reasons(const Record& record, const Result& own, const RunRecords& run);

// That each GPU has what --require names, and that a foreign suite has passed something where a GPU is required.
void add_required(const RunRecords& run, const std::vector<Verdict>& verdicts, Checks& checks);

bool is_failure_of_machine(const RunRecords& run, const Result& verdict);  // which no list of known failures excuses

// The failure, if the machine is broken at the end of a run, or has fewer GPUs than at the start.
std::optional<Result> loss_between(const Machine& before, const Machine& after);

// What --expect demands of a sample that passed or was waived: a pass, and the good unit's sizes and speed.
std::vector<Reason> expected_of(const Result& own, const RunRecords& run, const Expectation& expectation);

// The same of a record, and that the CPU load had the good unit's number of cores.
std::vector<Reason> expected_of(const Record& record, const Result& own, const RunRecords& run,
                                const Expectation& expectation);

// Of the run as a whole: the GPUs, the driver, the samples, and the time that the good unit was tested for.
void add_expected(const RunRecords& run, const Expectation& expectation, Checks& checks);

// Of a check of the sensors: the good unit's sensors, the width of its PCIe link, and its NVLinks.
void add_expected(const RunRecords& run, const Expectation& expectation, bool watched_to_the_end, Check& check);

inline constexpr const char* speed_demand = "expect_speed";

// The expectation's tolerance is widened by the spread of the readings on both sides.
Reason as_fast(const Result& own, const GoodResult& good, const Expectation& expectation);

// Whether the speed held under load. `tolerance` is in percent.
void judge_sag(const Sag& sag, double tolerance, Check& check);

// Only this load is known to keep a GPU at its limit, and only after so many seconds do its readings show that.
inline constexpr const char* full_load = "burnIn";
inline constexpr double shortest_full_load = 5;

// Of a burn-in's sample that did not fail: that it was not waived, and lasted about as long as it was asked to.
void judge_load(const Record& record, const RunRecords& run, Check& check);

bool is_far_too_short(double seconds, double asked_seconds);  // for a load

// That every core worked throughout, and gave right results. It names the cores even if the load crashed or hung.
void judge_cpu_load(const Record& record, Check& check);

// For each GPU of a burn-in that has others of its kind, whether it kept up with them.
std::vector<Check> like_gpu_checks(const RunRecords& run);

inline const std::string errors_check = check_name("hardware errors");
inline const std::string sensors_check = check_name("sensors");  // It is there only if it fails.
inline const std::string doctor_check = check_name("doctor");    // Likewise.
inline const std::string slowdowns_check = check_name("slowdowns");
inline const std::string nvlink_check = check_name("NVLink");
inline const std::string link_check = check_name("PCIe link");

// For each GPU of a burn-in, the checks for hardware errors, for slowdowns, and of the links that it has. What
// healthy units show too is only a warning, in the note. A check that has none of its sensors is waived.
std::vector<Check> sensor_checks(const RunRecords& run, const Demands& demands);

// A failure for each GPU whose sensors are there, and did not start or stopped answering.
std::vector<Check> failed_sensors(const RunRecords& run);

std::vector<std::string> watched_sensors(const History& history, const std::string& check, int device);
std::size_t nvlinks_up(const RunRecords& run, int device);

// An idle link may be narrower.
std::optional<double> lanes_under_load(const History& history, int device);

// For an audit. It is unmet if the sample used what it doesn't declare, or needs what it never used.
Reason exact_needs(const Observation& observation, const SampleDescription* sample);

// It is met if the run with the injected error failed, and did not hang.
Reason noticed_error(const Observation& observation, const Result& own);

}  // namespace shakedown
