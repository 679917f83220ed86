#include "judge/judge.hpp"

#include <algorithm>

#include <shakedown/text.hpp>

#include "process/warden.hpp"

namespace shakedown {
namespace {

constexpr int waived_by_nvidias_samples = 2;

Result by_exit_code(int code, const std::vector<int>& waive_codes) {
  Result result;
  if (code == exit_passed) {
    result.pass();
  } else if (std::find(waive_codes.begin(), waive_codes.end(), code) != waive_codes.end()) {
    result.waive({}, fmt::format("it waived itself, with exit code {}", code));
  } else if (code == waived_by_nvidias_samples) {
    result.fail(
        Cause::exit_code,
        "it exited with 2. NVIDIA's samples waive themselves with that code: for those, give --waive-codes 2,77");
  } else {
    result.fail(Cause::exit_code, fmt::format("it exited with {}", code));
  }
  return result;
}

Result by_contract(int code, const Record& record) {
  const bool is_a_verdict = code == exit_passed || code == exit_failed || code == exit_waived;
  const Cause confusion = is_a_verdict ? Cause::no_verdict : Cause::exit_code;
  Result result = record.reported;
  if (!record.no_result.empty()) {
    result.fail(confusion, fmt::format("it exited with {}, and {}", code, record.no_result));
  } else if (code != exit_code_for(result.status)) {
    result.fail(result.cause.value_or(confusion),
                fmt::format("it exited with {}, but its result file says {}", code, verdict_line(result)));
  }
  return result;
}

// The simulator starts each finding's first line with its kind, as in "shakedown: [race] ". The log is the one place
// where every finding shows, since one on the host ends the program before it can write a result.
std::optional<std::string> first_finding(const std::string& log) {
  constexpr std::string_view mark = "shakedown: [";
  for (const std::string& line : split(log, '\n')) {
    if (starts_with(line, mark)) return line.substr(mark.size() - 1);
  }
  return std::nullopt;
}

}  // namespace

bool is_foreign(const Record& record, const Selection& selection) {
  return selection.foreign && !is_check_name(record.reported.sample);
}

Result own_result(const Record& record, const Selection& selection) {
  if (!record.ending) return record.reported;
  std::optional<Result> outcome = judge_abnormal_end({*record.ending, "", ""}, "it");
  if (outcome && record.silent_seconds > 0) {
    outcome->message += fmt::format(". It had reported no progress for {} s", record.silent_seconds);
  } else if (!outcome && is_foreign(record, selection)) {
    outcome = by_exit_code(record.ending->code, selection.waive_codes.value_or(std::vector{exit_waived}));
  } else if (!outcome) {
    outcome = by_contract(record.ending->code, record);
  }
  // A finding makes the program fail, in whatever way. So the log only names the cause, and decides nothing.
  if (selection.simulate && outcome->status == Status::failed) {
    if (const auto finding = first_finding(record.reported.log))
      outcome = Failure(Cause::simulator_finding, *finding).result();
  }
  return record.reported.with_outcome_of(*outcome);
}

std::vector<Reason> attachment_reasons(const Observation& observation, const Result& own) {
  if (observation.attachment_problem.empty()) return {Reason::met("attached")};
  const bool never_got_that_far = own.status == Status::failed || contains(own.missing, "gpu");
  if (never_got_that_far && !observation.library_failed) return {};
  return {
      Reason::unmet("attached", Cause::setup, "Shakedown's library did not attach: " + observation.attachment_problem)};
}

}  // namespace shakedown
