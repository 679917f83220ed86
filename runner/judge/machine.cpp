#include "judge/checks.hpp"

#include <algorithm>

#include <shakedown/diagnosis_kind.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

// The runner saw a GPU, and the sample could not find it.
std::optional<Result> lost_gpu(const Result& waiver, const Machine& machine) {
  if (machine.devices.empty()) return std::nullopt;
  const bool lost_first = contains(waiver.missing, "gpu");
  const DeviceFacts& gpu = machine.devices.front();
  const bool lost_second =
      contains(waiver.missing, "second_gpu") && Need(Capability::second_gpu).answer(gpu, 0).is_yes();
  if (!lost_first && !lost_second) return std::nullopt;
  return setup_failure(DiagnosisKind::gpu_lost,
                       fmt::format("this machine had {} when the run began, and the sample says: {}",
                                   lost_first ? "this GPU" : "a second GPU", waiver.message))
      .result();
}

std::optional<Reason> forbidden(const Result& own, const RunRecords& run) {
  if (run.is_simulated())
    return Reason::unmet("require", Cause::unexpected_waiver, "a GPU is required, but this run was simulated");
  const bool no_gpu = run.machine.devices.empty() || contains(own.missing, "gpu");
  const std::string& why = own.missing.empty() ? run.machine.gpu_problem : own.message;
  if (no_gpu && run.options.require_gpu) {
    return Reason::unmet("require", setup_failure(DiagnosisKind::no_gpu, "a GPU is required, but " + why).result());
  }
  for (const std::string& name : run.options.required) {
    if (!no_gpu && !contains(own.missing, name)) continue;
    return Reason::unmet("require", Cause::unexpected_waiver, fmt::format("{} is required, but {}", name, why));
  }
  return std::nullopt;
}

}  // namespace

std::vector<Reason> machine_reasons(const Record& record, const Result& own, const RunRecords& run) {
  const bool user_skips_it = !record.ending && own.missing.empty();
  if (user_skips_it) return {};
  std::optional<Result> failure;
  if (own.status == Status::waived) failure = run.machine.failure;
  if (own.status == Status::waived && !failure && record.ending) failure = lost_gpu(own, run.machine);
  if (failure) return {Reason::unmet("machine", *failure)};
  if (!run.options.needs_a_gpu()) return {};
  return {forbidden(own, run).value_or(Reason::met("require"))};
}

void add_required(const RunRecords& run, const std::vector<Verdict>& verdicts, Checks& checks) {
  for (const std::string& name : run.options.required) {
    const std::optional<Need> need = Need::named(name);  // A need that only a sample knows shows in its waiver.
    for (const int device : run.devices()) {
      if (!need || static_cast<std::size_t>(device) >= run.machine.devices.size()) continue;
      const Answer answer = need->answer(run.machine.devices[device], run.toolkit_version());
      Result failure =
          Failure(Cause::unexpected_waiver, fmt::format("{} is required, but {}", name, answer.evidence)).result();
      failure.missing = {name};
      checks.add(check_name("require " + name), device,
                 answer.is_yes() ? Reason::met("require") : Reason::unmet("require", failure));
    }
  }
  // A suite can waive every program, and gives no reason.
  const auto is_evidence = [](const Verdict& verdict) {
    return verdict.status == Status::passed || verdict.fails_the_run();
  };
  if (run.complete && run.options.needs_a_gpu() && (run.options.selection.foreign || run.machine.devices.empty()) &&
      std::none_of(verdicts.begin(), verdicts.end(), is_evidence)) {
    checks.add(check_name("require gpu"), run.devices().front(),
               Reason::unmet("require", Cause::unexpected_waiver, "a GPU is required, but no program passed on it"));
  }
}

bool is_failure_of_machine(const RunRecords& run, const Result& verdict) {
  if (verdict.status != Status::failed) return false;
  if (run.machine.failure || (run.machine.devices.empty() && run.options.needs_a_gpu())) return true;
  for (const char* check : {"machine", "expect GPUs", "require gpu"}) {
    if (verdict.sample == check_name(check)) return true;
  }
  // These four depend on one sample's own code or sizes. Every other diagnosis would stop any sample.
  const std::optional<DiagnosisKind> kind = diagnosis_named(verdict.diagnosis);
  return kind && kind != DiagnosisKind::no_kernel_image && kind != DiagnosisKind::ptx_too_new &&
         kind != DiagnosisKind::out_of_memory && kind != DiagnosisKind::address_space;
}

std::optional<Result> loss_between(const Machine& before, const Machine& after) {
  if (after.failure || after.devices.size() >= before.devices.size()) return after.failure;
  const std::size_t had = before.devices.size();
  return setup_failure(DiagnosisKind::gpu_lost, fmt::format("CUDA saw {} GPU{} when the run began, and now sees {}",
                                                            had, had == 1 ? "" : "s", after.devices.size()))
      .result();
}

}  // namespace shakedown
