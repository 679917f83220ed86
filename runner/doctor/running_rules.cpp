// What may be wrong on a machine where CUDA starts.
#include <strings.h>

#include <algorithm>

#include <shakedown/text.hpp>
#include <shakedown/verdict.hpp>

#include "doctor/rules.hpp"

namespace shakedown::rules {
namespace {

Finding failed_trial(const Machine& machine, const Result& trial) {
  const DeviceFacts& gpu = machine.devices.at(trial.device);
  const std::string cause = format("On GPU {}, the trial of {} failed. {}", trial.device, trial.sample, fact_of(trial));
  const std::optional<FindingKind> kind = finding_named(trial.finding);
  if (kind == FindingKind::no_kernel_image) {
    return {*kind, cause, cure_for_missing_kernel_image(gpu, SHAKEDOWN_TOOLKIT_VERSION)};
  }
  if (kind) return {*kind, cause, trial.cure};
  if (trial.sample == "peer_access" && machine.system.iommu) {
    return {FindingKind::iommu, cause + " An IOMMU is on, and can lose writes between GPUs with no error."};
  }
  return {FindingKind::claimed_but_broken, cause};
}

}  // namespace

Findings failed_trials(const Examination& examination) {
  Findings findings;
  for (const Result& trial : examination.trials) {
    if (trial.status != Status::failed) continue;
    Finding finding = failed_trial(examination.machine, trial);
    const std::optional<Need> need = Need::named(trial.sample);
    const DeviceFacts& gpu = examination.machine.devices.at(trial.device);
    if (need && !need->answer(gpu, SHAKEDOWN_TOOLKIT_VERSION).is_yes()) continue;  // it was never claimed
    const bool said_before = finding.kind != FindingKind::claimed_but_broken &&
                             std::any_of(findings.begin(), findings.end(), [&](const Finding& other) {
                               return other.kind == finding.kind && other.cure == finding.cure;
                             });
    if (!said_before) findings.push_back(std::move(finding));
  }
  return findings;
}

Findings unseen_visible_devices(const Examination& examination) {
  const std::optional<std::string>& named = examination.machine.platform.visible_devices;
  const std::size_t seen = examination.machine.devices.size();
  if (!named || split(*named, ',').size() <= seen) return {};
  return {{FindingKind::visible_devices,
           format("CUDA_VISIBLE_DEVICES is '{}', and CUDA sees only {} of those.", *named, seen)}};
}

Findings lost_gpu(const Examination& examination) {
  const Platform& platform = examination.machine.platform;
  const System& system = examination.machine.system;
  const std::vector<DeviceFacts>& gpus = examination.machine.devices;
  if (platform.container || platform.tegra) return {};  // a container sees its host's buses
  const auto is_denied = [](const DeviceNode& node) { return node.error == EPERM; };
  const bool some_are_withheld = platform.visible_devices || !mig_mode(examination).empty() ||
                                 std::any_of(system.nodes.begin(), system.nodes.end(), is_denied);
  std::vector<std::string> lost;
  for (const std::string& address : platform.pci_gpus) {
    const auto is_it = [&](const DeviceFacts& gpu) {
      return strcasecmp(gpu.bus_address.c_str(), address.c_str()) == 0;
    };
    const bool withheld = some_are_withheld && (system.module_gpus.empty() || contains(system.module_gpus, address));
    if (!withheld && std::none_of(gpus.begin(), gpus.end(), is_it)) lost.push_back(address);
  }
  if (lost.empty()) return {};
  return {{FindingKind::gpu_lost, format("{} GPUs are on PCI, and CUDA sees {}. It lacks {}.", platform.pci_gpus.size(),
                                         gpus.size(), join(lost, ", "))}};
}

Findings low_clock(const Examination& examination) {
  // The Super modes of Orin Nano and NX reach 1020 MHz or more. Without their firmware, a Nano stops at 624.
  constexpr unsigned lowest_super_clock = 1000;
  const unsigned top = examination.machine.telemetry.tegra.top_clock_mhz;
  const std::string& mode = examination.machine.platform.power_mode;
  if (!contains(mode, "SUPER") || top == 0 || top >= lowest_super_clock) return {};
  return {{FindingKind::low_clock,
           format("The power mode is {}, and the GPU is offered no clock above {} MHz.", mode, top)}};
}

Findings nvml_mismatch(const Examination& examination) {
  if (!examination.machine.telemetry.nvml_version_mismatch) return {};
  return {{FindingKind::version_mismatch, "CUDA works, but NVML differs in version from the kernel module."}};
}

}  // namespace shakedown::rules
