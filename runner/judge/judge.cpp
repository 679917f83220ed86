#include "judge/judge.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include <shakedown/text.hpp>

#include "judge/checks.hpp"
#include "report/names.hpp"

namespace shakedown {
namespace {

// With no cause, any entry for that sample and device will do.
const KnownFailure* entry_for(const Verdict& verdict, const std::optional<Cause>& cause, const RunRecords& run,
                              const Demands& demands) {
  if (demands.known_failures.empty()) return nullptr;
  const SampleDescription* sample = run.sample(verdict.sample);
  const SampleName name{verdict.sample, sample == nullptr ? "" : sample->family};
  for (const KnownFailure& entry : demands.known_failures) {
    const bool other_cause = entry.cause && cause && entry.cause != cause;
    const bool other_device = entry.device && entry.device != verdict.device;
    if (!other_cause && !other_device && name.matches(entry.sample)) return &entry;
  }
  return nullptr;
}

// The list must name each demand that is not met, or a new failure could hide behind a known one. A pass that is on the
// list gets its reason too, so that the summary can flag it.
void excuse_if_known(const RunRecords& run, const Demands& demands, Verdict& verdict) {
  const KnownFailure* entry = entry_for(verdict, verdict.cause, run, demands);
  const auto is_excused = [&](const Reason& reason) {
    return reason.is_met() || entry_for(verdict, reason.failure.cause, run, demands) != nullptr;
  };
  if (verdict.status == Status::waived || entry == nullptr) return;
  if (is_failure_of_machine(run, verdict)) {
    verdict.note = "It is on the list of known failures, but that list can't excuse a failure of the machine.";
  } else if (std::all_of(verdict.reasons.begin(), verdict.reasons.end(), is_excused)) {
    verdict.known_failure = entry->reason;
  }
}

// The only place where a verdict gets its status.
Verdict decide(const Check& check, const RunRecords& run, const Demands& demands) {
  Verdict verdict{check.if_met, check.reasons, "", check.note};
  const auto first = std::find_if_not(check.reasons.begin(), check.reasons.end(), std::mem_fn(&Reason::is_met));
  if (first != check.reasons.end()) {
    Result failure = first->failure;
    failure.fail(failure.cause.value_or(Cause::not_checked), failure.message);
    if (failure.missing.empty()) failure.missing = check.if_met.missing;
    for (auto other = first + 1; other != check.reasons.end(); ++other) {
      if (!other->is_met()) failure.message += "; " + other->failure.message;
    }
    static_cast<Result&>(verdict) = check.if_met.with_outcome_of(failure);
  }
  excuse_if_known(run, demands, verdict);
  return verdict;
}

Check check_of(const Record& record, const RunRecords& run, const Demands& demands) {
  Check check{own_result(record, run.options.selection)};
  const Result own = check.if_met;
  const auto add = [&](const std::vector<Reason>& reasons) {
    check.reasons.insert(check.reasons.end(), reasons.begin(), reasons.end());
  };
  if (record.observation) add(attachment_reasons(*record.observation, own));
  if (record.observation && !record.observation->injected_error.empty()) {
    add({noticed_error(*record.observation, own)});
    check.if_met = own.with_outcome_of({});
    check.if_met.pass();
    check.if_met.message = "the fault ended in " + verdict_line(own);
    return check;
  }
  add({own.status == Status::failed ? Reason::unmet("result", own) : Reason::met("result")});
  if (own.sample == cpu_load_check) judge_cpu_load(record, check);
  if (own.status == Status::failed) return check;

  add(machine_reasons(record, own, run));
  // A GPU that is lost or absent explains every other demand that its waiver fails.
  if (!check.reasons.back().is_met()) return check;
  if (own.status == Status::passed && record.observation && record.observation->audited) {
    add({exact_needs(*record.observation, run.sample(own.sample))});
  }
  if (own.status == Status::passed && record.sag) judge_sag(*record.sag, run.options.speed_tolerance, check);
  if (run.options.burn_seconds && !is_check_name(own.sample)) judge_load(record, run, check);
  for (const Expectation& expectation : demands.expectations) add(expected_of(record, own, run, expectation));
  if (own.status == Status::passed && record.measurement > 1) {
    check.note = fmt::format("It was too slow at first, and this is measurement {}.", record.measurement);
  }
  return check;
}

// A failure that was saved with no reasons had one.
std::ptrdiff_t failed_demands(const Verdict& failure) {
  const auto count = std::count_if(failure.reasons.begin(), failure.reasons.end(), std::not_fn(&Reason::is_met));
  return std::max<std::ptrdiff_t>(count, 1);
}

// Judging again can find a new failure, and can't take one back: the file may be from a version with other demands.
Verdict at_best(const Verdict& saved, Verdict fresh) {
  const bool fails_more = saved.cause != fresh.cause || failed_demands(fresh) > failed_demands(saved);
  const bool is_new = saved.status != Status::failed || (saved.is_known_failure() && fails_more);
  if (fresh.status == Status::failed && is_new) return fresh;
  Verdict kept = saved;
  if (saved.status == fresh.status && saved.cause == fresh.cause && fresh.reasons.size() > saved.reasons.size()) {
    kept.reasons = std::move(fresh.reasons);
  }
  return kept;
}

}  // namespace

Check& Checks::add(const std::string& name, int device, Reason reason) {
  const auto is_it = [&](const Check& check) { return check.if_met.sample == name && check.if_met.device == device; };
  auto check = std::find_if(list.begin(), list.end(), is_it);
  if (check == list.end()) {
    check = list.insert(check, {{name, device}});
    check->if_met.pass();
  }
  check->reasons.push_back(std::move(reason));
  return *check;
}

Verdict judge_record(const Record& record, const RunRecords& run, const Demands& demands) {
  // One of the runner's own checks is made again from its sources, and not from its earlier verdict.
  if (record.saved_verdict && !record.ending && is_check_name(record.reported.sample)) return *record.saved_verdict;
  Verdict verdict = decide(check_of(record, run, demands), run, demands);
  verdict.by_exit_code = is_foreign(record, run.options.selection);
  if (verdict.by_exit_code && record.ending && record.ending->kind == Ending::Kind::exited) {
    verdict.exit_code = record.ending->code;
  }
  return record.saved_verdict ? at_best(*record.saved_verdict, std::move(verdict)) : verdict;
}

std::vector<Verdict> judge(const RunRecords& run, const Demands& demands) {
  std::vector<Verdict> verdicts;
  std::map<SampleOnDevice, std::size_t> places;
  for (const Record& record : run.records) {
    places.emplace(SampleOnDevice{record.reported.sample, record.reported.device}, verdicts.size());
    verdicts.push_back(judge_record(record, run, demands));
    verdicts.back().record = verdicts.size() - 1;
  }
  // A report that was read has the earlier verdict of a check among its records.
  const auto add = [&](const Check& check, bool even_if_met, std::vector<Verdict>& to) {
    Verdict verdict = decide(check, run, demands);
    if (const auto saved = places.find({verdict.sample, verdict.device}); saved != places.end()) {
      verdicts[saved->second] = at_best(verdicts[saved->second], std::move(verdict));
    } else if (even_if_met || verdict.status == Status::failed) {
      to.push_back(std::move(verdict));
    }
  };

  Checks of_machine;
  if (!run.machine.architecture.empty() || run.complete) {  // Otherwise the run ended before it looked at the machine.
    if (!starts_with(run.version, "0.1.")) add_required(run, verdicts, of_machine);  // It judged --require by itself.
    for (const Expectation& expectation : demands.expectations) add_expected(run, expectation, of_machine);
  }
  std::vector<Verdict> opening;
  for (const Check& check : of_machine.list) add(check, /*even_if_met=*/false, opening);

  // A part of a burn-in can fail a unit, and can't pass it.
  const std::vector<Check> unwatched = failed_sensors(run);
  for (const Check& check : unwatched) add(check, /*even_if_met=*/false, verdicts);
  const bool watched_to_the_end =
      run.complete && unwatched.empty() && places.count({sensors_check, run.devices().front()}) == 0;
  for (Check& check : sensor_checks(run, demands)) {
    for (const Expectation& expectation : demands.expectations)
      add_expected(run, expectation, watched_to_the_end, check);
    add(check, watched_to_the_end, verdicts);
  }
  for (const Check& check : like_gpu_checks(run)) add(check, run.complete, verdicts);
  verdicts.insert(verdicts.begin(), opening.begin(), opening.end());
  return verdicts;
}

Report judged(Report report) {
  report.results = judge(report, report.demands);
  return report;
}

}  // namespace shakedown
