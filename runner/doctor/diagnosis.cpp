#include "doctor/diagnosis.hpp"

#include <strings.h>

#include <algorithm>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

using Findings = std::vector<Finding>;

constexpr int prohibited_mode = 2;

// The harness's explanation has the shortage on its first line, then figures, and then the cure.
Finding shortage(const Result& trial, const std::string& subject) {
  constexpr std::string_view mark = "Cure: ";
  const std::size_t cure = trial.explanation.find(mark);
  return {std::string(name_of(*trial.cause)), subject + " " + trial.explanation.substr(0, cure),
          cure == std::string::npos ? "" : trial.explanation.substr(cure + mark.size())};
}

Finding failed_trial(const Evidence& evidence, const Result& trial) {
  const DeviceFacts& gpu = evidence.survey.machine.devices.at(trial.device);
  const auto says = [&](const char* words) { return contains(trial.message, words); };
  const std::string subject = format("On GPU {}, the trial of {} failed.", trial.device, trial.sample);
  const std::string cause = subject + " " + trial.message.substr(0, trial.message.find(". For more, run"));
  const std::string rebuild =
      format("Delete build/, and build with -DCMAKE_CUDA_ARCHITECTURES={}", gpu.compute_capability());

  if (trial.cause == Cause::address_space || trial.cause == Cause::out_of_memory) return shortage(trial, subject);
  if (gpu.driver / 1000 < SHAKEDOWN_TOOLKIT_VERSION / 1000) {
    return {"driver_too_old",
            format("The driver is for CUDA {}, and this was built with CUDA {}.", version_text(gpu.driver),
                   version_text(SHAKEDOWN_TOOLKIT_VERSION)),
            evidence.system.platform.tegra ? "Take the toolkit and the BSP from one release."
                                           : format("Update the driver{}, or build with a CUDA {} toolkit.",
                                                    gpu.wsl ? " in Windows" : "", gpu.driver / 1000)};
  }
  if (says("cudaErrorNoKernelImageForDevice") || says("no kernel image for")) {
    return {"no_kernel_image", cause,
            rebuild + ". A Jetson runs no machine code but its own: sm_80 won't do for sm_87."};
  }
  if (says("cudaErrorUnsupportedPtxVersion")) {
    return {"ptx_too_new", cause,
            format("{}, or with a toolkit no newer than the driver's {}.", rebuild, version_text(gpu.driver))};
  }
  const bool taken = gpu.takes_one_process() && says("cudaErrorDevicesUnavailable");
  if (taken || gpu.value(Attribute::compute_mode) == prohibited_mode) {
    return {"compute_mode", cause, "End the process that holds the GPU, or run 'sudo nvidia-smi -c DEFAULT'."};
  }
  if (trial.sample == "peer_access" && evidence.system.iommu) {
    return {"iommu", cause + ". An IOMMU is on, and can lose writes between GPUs with no error.",
            "Boot with iommu=pt, or turn the IOMMU off. If it stays so, turn ACS off too."};
  }
  if (says("could not be started"))
    return {"helper_missing", cause, "Build or install Shakedown again: bin/helpers is incomplete."};
  return {
      "claimed_but_broken", cause,
      "Look for Xid or nvgpu lines in 'sudo dmesg'. Reboot, and if it stays so, try another driver or another unit."};
}

void look_at_trials(const Evidence& evidence, Findings& findings) {
  for (const Result& trial : evidence.trials) {
    if (trial.status != Status::failed) continue;
    Finding finding = failed_trial(evidence, trial);
    const std::optional<Need> need = Need::named(trial.sample);
    const DeviceFacts& gpu = evidence.survey.machine.devices.at(trial.device);
    if (need && !need->answer(gpu, SHAKEDOWN_TOOLKIT_VERSION).is_yes()) continue;  // it was never claimed
    const bool said_before = finding.kind != "claimed_but_broken" &&
                             std::any_of(findings.begin(), findings.end(), [&](const Finding& other) {
                               return other.kind == finding.kind && other.cure == finding.cure;
                             });
    if (!said_before) findings.push_back(std::move(finding));
  }
}

void count_gpus(const Evidence& evidence, Findings& findings) {
  const System& system = evidence.system;
  const std::vector<DeviceFacts>& gpus = evidence.survey.machine.devices;
  const std::optional<std::string>& named = system.platform.visible_devices;
  if (named && split(*named, ',').size() > gpus.size()) {
    findings.push_back({"visible_devices",
                        format("CUDA_VISIBLE_DEVICES is '{}', and CUDA sees only {} of those.", *named, gpus.size()),
                        "CUDA stops at the first entry that names no GPU: correct that one."});
  }
  std::optional<Finding> mig = diagnose_mig(evidence);
  if (mig) findings.push_back({mig->kind, mig->cause, mig->cure, /*is_fault=*/false});
  if (system.platform.container || system.platform.tegra) return;  // a container sees its host's buses

  const auto is_denied = [](const DeviceNode& node) { return node.error == EPERM; };
  const bool some_are_withheld = named || mig || std::any_of(system.nodes.begin(), system.nodes.end(), is_denied);
  std::vector<std::string> lost;
  for (const std::string& address : system.pci_gpus) {
    const auto is_it = [&](const DeviceFacts& gpu) {
      return strcasecmp(gpu.bus_address.c_str(), address.c_str()) == 0;
    };
    const bool withheld = some_are_withheld && (system.module_gpus.empty() || contains(system.module_gpus, address));
    if (!withheld && std::none_of(gpus.begin(), gpus.end(), is_it)) lost.push_back(address);
  }
  if (lost.empty()) return;
  findings.push_back(
      {"gpu_lost",
       format("{} GPUs are on PCI, and CUDA sees {}. It lacks {}.", system.pci_gpus.size(), gpus.size(),
              join(lost, ", ")),
       "It failed its probe or left the bus, perhaps with no Xid in dmesg. Reboot; then reseat or replace it."});
}

void look_at_the_rest(const Evidence& evidence, Findings& findings) {
  // The Super modes of Orin Nano and NX reach 1020 MHz or more. Without their firmware, a Nano stops at 624.
  constexpr int lowest_super_clock = 1000;
  const int top = evidence.system.tegra.top_clock_mhz;
  const std::string& mode = evidence.survey.machine.platform.power_mode;
  if (contains(mode, "SUPER") && top > 0 && top < lowest_super_clock) {
    findings.push_back({"low_clock",
                        format("The power mode is {}, and the GPU is offered no clock above {} MHz.", mode, top),
                        "The image probably has older power firmware: flash the board's Super configuration."});
  }
  if (evidence.nvml.version_mismatch) {
    findings.push_back({"version_mismatch", "CUDA works, but NVML differs in version from the kernel module.",
                        "Reboot, or reload the NVIDIA modules. If it stays so, finish the driver's upgrade."});
  }
}

}  // namespace

std::vector<Finding> diagnose(const Evidence& evidence, bool require_gpu) {
  const Survey& survey = evidence.survey;
  if (survey.failure) {
    return {{"driver_stuck", format("The driver hangs or crashes: {}.", survey.failure->message),
             "Look for Xid lines in 'sudo dmesg', and reboot. If it is only slow to wake, give a longer --timeout, and "
             "start nvidia-persistenced."}};
  }
  Findings findings;
  if (survey.driver.state == DriverReading::State::hidden) {
    return {{"gpus_hidden", survey.machine.gpu_problem + ".", "Unset it to examine them.", require_gpu}};
  }
  if (survey.machine.devices.empty()) {
    findings = diagnose_start(evidence);
    if (findings.empty() && require_gpu)
      findings.push_back({"no_gpu", survey.machine.gpu_problem + ".", "Give this machine or container a GPU."});
    return findings;
  }
  count_gpus(evidence, findings);
  look_at_trials(evidence, findings);
  look_at_the_rest(evidence, findings);
  return findings;
}

bool has_fault(const std::vector<Finding>& findings) {
  return std::any_of(findings.begin(), findings.end(), [](const Finding& finding) { return finding.is_fault; });
}

}  // namespace shakedown
