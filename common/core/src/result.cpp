#include <shakedown/result.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

// In the order of their enums.
constexpr std::array<std::string_view, 3> status_names{"passed", "waived", "failed"};
constexpr std::array<std::string_view, 18> cause_names{
    "wrong_result",  "cuda_error",   "out_of_memory",     "address_space", "setup",       "crash",
    "timeout",       "no_verdict",   "unexpected_waiver", "missing",       "too_slow",    "exit_code",
    "inexact_needs", "missed_fault", "hardware_error",    "slowdown",      "not_checked", "simulator_finding"};

}  // namespace

Cause::Cause(Known known) : name(cause_names.at(known)) {}

std::vector<std::string> Cause::known_names() { return {cause_names.begin(), cause_names.end()}; }

double Chart::end_ms() const {
  double end = 0;
  for (const Span& span : spans) end = std::max(end, span.end_ms);
  return end;
}

std::vector<std::string> Chart::stages() const {
  std::vector<std::string> names;
  for (const Span& span : spans) {
    if (std::find(names.begin(), names.end(), span.stage) == names.end()) names.push_back(span.stage);
  }
  return names;
}

const Metric* Result::metric(std::string_view name) const {
  const auto found = std::find_if(metrics.begin(), metrics.end(), [&](const Metric& m) { return m.name == name; });
  return found != metrics.end() && std::isfinite(found->value) ? &*found : nullptr;
}

Result Result::with_outcome_of(Result other) const {
  std::tie(other.sample, other.device, other.attempt, other.log, other.seconds) =
      std::tie(sample, device, attempt, log, seconds);
  std::tie(other.metrics, other.timelines, other.workload, other.sizes) = std::tie(metrics, timelines, workload, sizes);
  other.simulated = simulated;
  other.gpu_clock = gpu_clock;
  return other;
}

void Result::pass() {
  status = Status::passed;
  cause.reset();
}

void Result::waive(std::vector<std::string> missing_needs, std::string why) {
  status = Status::waived;
  cause.reset();
  missing = std::move(missing_needs);
  message = std::move(why);
}

void Result::fail(const Cause& failure_cause, std::string why) {
  status = Status::failed;
  cause = failure_cause;
  message = std::move(why);
}

Result Failure::result() const {
  Result result;
  result.fail(cause_, what());
  result.explanation = explanation_;
  result.error = error_;
  result.diagnosis = diagnosis_;
  result.cure = cure_;
  return result;
}

Failure Failure::with_error(int error) const {
  Failure failure = *this;
  failure.error_ = error;
  return failure;
}

Failure Failure::with_diagnosis(std::string diagnosis, std::string cure) const {
  Failure failure = *this;
  failure.diagnosis_ = std::move(diagnosis);
  failure.cure_ = std::move(cure);
  return failure;
}

Failure Failure::with_cure(std::string cure) const {
  Failure failure = *this;
  failure.cure_ = std::move(cure);
  return failure;
}

std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

std::optional<Status> status_named(std::string_view name) {
  const auto* const found = std::find(status_names.begin(), status_names.end(), name);
  if (found == status_names.end()) return std::nullopt;
  return static_cast<Status>(found - status_names.begin());
}

int exit_code_for(Status status) {
  if (status == Status::passed) return exit_passed;
  return status == Status::waived ? exit_waived : exit_failed;
}

std::string account_of(const Result& result) {
  // Version 0.1 wrote the cure into the explanation or the message as well.
  if (result.cure.empty() || contains(result.explanation + result.message, result.cure)) return result.explanation;
  return result.explanation + "Cure: " + result.cure + "\n";
}

std::string verdict_line(const Result& result) {
  if (result.status == Status::passed) return result.simulated ? "PASSED on the simulated GPU" : "PASSED";
  std::string line = (result.status == Status::waived ? "WAIVED: " : "FAILED: ") + result.message;
  if (result.cause == Cause::setup) {
    if (!contains(line, result.cure)) line = with_full_stop(line) + " " + result.cure;
    line = with_full_stop(line) + " For more, run 'shakedown doctor'";
  }
  std::replace_if(line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return line;
}

std::string closing_lines(const Result& result) {
  return (result.cause == Cause::setup ? result.explanation : account_of(result)) + verdict_line(result) + "\n";
}

}  // namespace shakedown
