// What one run of one sample came to.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shakedown {

inline constexpr int exit_passed = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 64;
inline constexpr int exit_waived = 77;

enum class Status { passed, waived, failed };

// Why something failed. It is a name, since a file or a sample from a later version may give one that is not listed.
struct Cause {
  enum Known {
    wrong_result,
    cuda_error,
    out_of_memory,
    address_space,
    setup,
    crash,
    timeout,
    no_verdict,
    unexpected_waiver,
    missing,
    too_slow,
    exit_code,
    inexact_needs,
    missed_fault,
    hardware_error,
    slowdown,
    not_checked,
    simulator_finding
  };

  Cause(Known known = no_verdict);  // NOLINT(google-explicit-constructor): Cause::timeout is a cause
  static std::vector<std::string> known_names();

  friend bool operator==(const Cause& one, const Cause& other) { return one.name == other.name; }
  friend bool operator!=(const Cause& one, const Cause& other) { return one.name != other.name; }

  std::string name;
};

struct Metric {
  std::string name;
  double value = 0;
  std::string unit;
  std::string other_value = {};  // as JSON, where a file gives a value that is no number. `value` is then NaN
};

struct Span {
  std::string stage;
  double begin_ms = 0;
  double end_ms = 0;
};

// When each stage of a pipeline ran.
struct Chart {
  std::string title;
  std::vector<Span> spans;

  double end_ms() const;
  std::vector<std::string> stages() const;  // in the order that they first come
};

struct Result {
  std::string sample = {};
  int device = 0;
  int attempt = 1;
  Status status = Status::failed;
  std::vector<std::string> missing = {};
  std::optional<Cause> cause = Cause::no_verdict;
  std::string message = {};
  std::string explanation = {};  // of a failure, at length. Those that begin with the same line are the same failure.
  std::string log = {};
  double seconds = 0;
  std::vector<Metric> metrics = {};
  std::vector<Chart> timelines = {};
  int error = 0;               // the CUDA error behind a failure. The runtime and the driver number them alike
  std::string diagnosis = {};  // what the doctor calls this failure, if its kind is known: "no_kernel_image"
  std::string cure = {};
  // What the metrics were measured on: the revision of the sample's workload, and its size options. 0 if not recorded.
  int workload = 0;
  std::map<std::string, std::size_t> sizes = {};
  bool simulated = false;
  bool gpu_clock = false;  // the harness timed it by events, and not by the wall clock

  const Metric* metric(std::string_view name) const;  // null unless it is there, and is a number

  // This run, with its log and its figures, and with the status and the account that `other` gives.
  Result with_outcome_of(Result other) const;

  void pass();
  void waive(std::vector<std::string> missing_needs, std::string why);
  void fail(const Cause& failure_cause, std::string why);
};

// Ends a sample as FAILED.
class Failure : public std::runtime_error {
 public:
  // A copy of `cause` here would stop nvcc 13.0 in C++20 mode, inside the std::string of GCC 12.
  Failure(Cause cause, const std::string& message, std::string explanation = "")
      : std::runtime_error(message), cause_(std::move(cause)), explanation_(std::move(explanation)) {}
  const Cause& cause() const { return cause_; }
  const std::string& explanation() const { return explanation_; }
  Result result() const;

  // These fill the result's fields of the same names.
  Failure with_error(int error) const;
  Failure with_diagnosis(std::string diagnosis, std::string cure) const;
  Failure with_cure(std::string cure) const;

 private:
  Cause cause_;
  std::string explanation_;
  int error_ = 0;
  std::string diagnosis_;
  std::string cure_;
};

// Ends a program with `exit_usage`.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);
int exit_code_for(Status status);

// A failure's explanation and its cure, as lines. It is empty if there is neither.
std::string account_of(const Result& result);

// "PASSED", "WAIVED: why" or "FAILED: why", always on one line. A failure of the setup ends with its cure.
std::string verdict_line(const Result& result);

// What a program prints last: a failure's account, and the verdict's line.
std::string closing_lines(const Result& result);

}  // namespace shakedown
