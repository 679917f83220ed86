// Why CUDA won't start. Errors 35, 100 and 999 each have several causes, so the rules look at the machine instead.
#include <algorithm>
#include <cstring>

#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

#include "doctor/diagnosis.hpp"

namespace shakedown {
namespace {

using State = DriverReading::State;
using Verdict = std::optional<Finding>;

constexpr int out_of_memory = 2, insufficient_driver = 35, invalid_device = 101, system_not_ready = 802,
              driver_mismatch = 803, no_forward_compatibility = 804;

std::string loaded(const Evidence& evidence) { return resolved(evidence.survey.driver.library); }

std::string rivals(const Evidence& evidence) {
  std::vector<std::string> others = evidence.system.libcudas;
  others.erase(std::remove(others.begin(), others.end(), loaded(evidence)), others.end());
  return others.empty() ? "" : format(" Not loaded: {}.", join(others, ", "));
}

bool has_node(const System& system, const std::string& path) {
  return std::any_of(system.nodes.begin(), system.nodes.end(),
                     [&](const DeviceNode& node) { return node.path == path; });
}

// The driver of a WSL2 machine lies in this folder only if Windows has an NVIDIA GPU.
std::optional<std::string> wsl_driver(const System& system) {
  for (const std::string& file : system.libcudas) {
    if (system.platform.wsl && contains(file, "/usr/lib/wsl/")) return file;
  }
  return std::nullopt;
}

Verdict wrong_library(const Evidence& evidence) {
  const DriverReading& driver = evidence.survey.driver;
  const std::optional<std::string> windows_driver = wsl_driver(evidence.system);
  if (driver.state == State::stub) {
    return Finding{
        "stub_library",
        format("The loader took {}, the toolkit's stub, for the driver.{}", driver.library, rivals(evidence)),
        "Take that folder out of LD_LIBRARY_PATH, or delete the link. The stub is only for linking."};
  }
  if (windows_driver && !driver.library.empty() && !contains(loaded(evidence), "/usr/lib/wsl/")) {
    return Finding{"wsl_driver_hidden",
                   format("{}, a Linux driver, hides Windows' own, {}.", loaded(evidence), *windows_driver),
                   "Remove the NVIDIA driver's packages inside WSL. The driver comes from Windows."};
  }
  if (driver.state == State::wont_load) {
    return Finding{"driver_broken", format("The driver won't load: {}.{}", driver.detail, rivals(evidence)),
                   "Reinstall the NVIDIA driver, or remove that file if it is not the driver's."};
  }
  if (driver.state != State::not_installed) return std::nullopt;
  const std::string cause = "There is a GPU, and the loader finds no libcuda.so.1." + rivals(evidence);
  if (!evidence.system.libcudas.empty()) {
    return Finding{"driver_missing", cause, "Add the driver's folder to /etc/ld.so.conf.d, and run ldconfig."};
  }
  return Finding{"driver_missing", cause,
                 evidence.system.platform.container
                     ? "Start the container with NVIDIA's runtime, and with 'compute' in NVIDIA_DRIVER_CAPABILITIES."
                     : "Install the NVIDIA driver. On a Jetson it is part of the BSP."};
}

Verdict wrong_version(const Evidence& evidence) {
  const int error = evidence.survey.driver.error;
  const std::string library = loaded(evidence);
  const std::string version = libcuda_version(library);
  const std::string& module = evidence.system.module_version;
  const auto known = [](const std::string& text) { return text.empty() ? "unknown" : text; };
  const std::string versions =
      format("{} has version {}, and the kernel module {}", library, known(version), known(module));
  const bool differ = !version.empty() && !module.empty() && version != module;
  const bool refused = error == driver_mismatch || error == no_forward_compatibility;

  if (contains(library, "/compat") && !refused) return std::nullopt;  // it is made to differ
  if (contains(library, "/compat") || (error == no_forward_compatibility && !differ)) {
    return Finding{"forward_compatibility",
                   format("A forward-compatibility driver was loaded, which this GPU or module can't use: {}.{}",
                          versions, rivals(evidence)),
                   "Remove cuda-compat, or take its folder off the loader's path; or update the host's driver."};
  }
  if (refused || differ || evidence.nvml.version_mismatch) {
    return Finding{"version_mismatch", format("The driver's parts don't match: {}.{}", versions, rivals(evidence)),
                   "Reboot, or reload the NVIDIA modules. If it stays so, finish the driver's upgrade."};
  }
  return std::nullopt;
}

Verdict denied_node(const Evidence& evidence) {
  const System& system = evidence.system;
  for (const DeviceNode& node : system.nodes) {
    const std::string cause = format("{} won't open: {}.", node.path, std::strerror(node.error));
    if (node.error == EPERM) {
      return Finding{"cgroup_denied", cause + " The device cgroup forbids it.",
                     system.platform.container ? "Recreate the container. 'systemctl daemon-reload' drops its rule, "
                                                 "unless it is given the nodes with --device or CDI."
                                               : "Ask the scheduler for a GPU, as with 'srun --gpus=1', or allow the "
                                                 "node in the service's DeviceAllow."};
    }
    if (node.error != EACCES) continue;
    std::string cure = format("Run 'sudo usermod -aG {} $USER', and log in again.", node.group_name);
    if (system.platform.container) cure = format("Start the container with '--group-add {}'.", node.group);
    if (node.group == 0) cure = "Give the node a group that this user is in, such as video, with a udev rule.";
    return Finding{"node_denied", format("{} It belongs to the group {}.", cause, node.group_name), cure};
  }
  return std::nullopt;
}

Verdict missing_module(const Evidence& evidence) {
  const System& system = evidence.system;
  if (system.platform.tegra || system.platform.wsl) return std::nullopt;
  if (!has_node(system, "/dev/nvidiactl") && system.module_version.empty()) {
    if (system.pci_gpus.empty()) return std::nullopt;
    return Finding{
        "module_not_loaded",
        format("A GPU is on PCI at {}, and the nvidia module is not loaded.", system.pci_gpus.front()),
        contains(system.modules, "nouveau")
            ? "nouveau holds the GPU: blacklist it, rebuild the initramfs, and reboot."
            : "Run 'sudo modprobe nvidia'. If that fails, see dmesg: it may be unsigned, or built for another kernel."};
  }
  // Without that module the driver gives an error, and not just an empty list.
  if (evidence.survey.driver.state != State::call_failed) return std::nullopt;
  const bool unloaded = !system.modules.empty() && !contains(system.modules, "nvidia_uvm");
  if (!unloaded && has_node(system, "/dev/nvidia-uvm")) return std::nullopt;
  return Finding{"uvm_missing",
                 format("{}. CUDA needs it, though nvidia-smi doesn't.",
                        unloaded ? "The module nvidia_uvm is not loaded" : "/dev/nvidia-uvm is missing"),
                 format("Run 'sudo modprobe nvidia_uvm' and 'sudo nvidia-modprobe -u -c 0'{}.",
                        system.platform.container ? " on the host, and recreate the container" : "")};
}

Verdict wrong_visible_devices(const Evidence& evidence) {
  const DriverReading& driver = evidence.survey.driver;
  const std::optional<std::string>& named = evidence.system.platform.visible_devices;
  if (!named || (driver.state != State::no_device && driver.error != invalid_device)) return std::nullopt;
  return Finding{"visible_devices", format("CUDA_VISIBLE_DEVICES is '{}', and with that {}.", *named, driver.detail),
                 "Unset it, or make it name GPUs that exist, each once: by number from 0, or by UUID."};
}

// The errors that have one cause.
Verdict telling_error(const Evidence& evidence) {
  const DriverReading& driver = evidence.survey.driver;
  if (driver.error == system_not_ready) {
    return Finding{"fabric_manager", driver.detail + ": this node's NVSwitches are not set up.",
                   format("Install nvidia-fabricmanager of the driver's exact version{}, and start it.",
                          evidence.system.module_version.empty() ? "" : ", " + evidence.system.module_version)};
  }
  if (driver.error == out_of_memory && evidence.system.address_limit) {
    return Finding{
        "address_space",
        format("{}: 'ulimit -v' limits each process to {}, and CUDA reserves more just to start.", driver.detail,
               size_text(*evidence.system.address_limit)),
        "Lift the limit with 'ulimit -v unlimited', in the job's scheduler or container if it is set there."};
  }
  return std::nullopt;
}

Finding last_resort(const Evidence& evidence) {
  const DriverReading& driver = evidence.survey.driver;
  if (evidence.system.platform.wsl) {
    return {"driver_too_old", driver.detail + ", with Windows' own driver.",
            "Update the driver in Windows, and run 'wsl --shutdown'."};
  }
  if (driver.error == insufficient_driver) {
    return {"driver_too_old", format("{}, from {}.", driver.detail, loaded(evidence)),
            "Take the driver, the toolkit and the BSP from one release."};
  }
  return {"start_failed", format("{}, and the library, the modules and the nodes all look right.", driver.detail),
          "Look for NVRM, nvgpu and Xid lines in 'sudo dmesg', and reboot."};
}

}  // namespace

std::optional<Finding> diagnose_mig(const Evidence& evidence) {
  const std::vector<NvmlGpu>& gpus = evidence.nvml.gpus;
  const auto count = std::count_if(gpus.begin(), gpus.end(), [](const NvmlGpu& gpu) { return gpu.mig == 1U; });
  if (count == 0) return std::nullopt;
  return Finding{
      "mig",
      format("MIG is on for {} of {} GPUs. CUDA then sees one instance at most, and no whole GPU.", count, gpus.size()),
      "Turn it off with 'sudo nvidia-smi -mig 0', or make an instance and put its UUID in CUDA_VISIBLE_DEVICES."};
}

std::vector<Finding> diagnose_start(const Evidence& evidence) {
  const DriverReading& driver = evidence.survey.driver;
  const bool has_gpu =
      sign_of_a_gpu(evidence.system.platform) || wsl_driver(evidence.system) || !evidence.nvml.gpus.empty();
  if (!has_gpu && driver.state != State::wont_load && driver.state != State::call_failed) return {};
  if (Verdict finding = wrong_library(evidence)) return {*finding};
  if (Verdict finding = telling_error(evidence)) return {*finding};

  std::vector<Finding> findings;  // a machine can have several of these at once
  for (const auto rule : {wrong_version, denied_node, missing_module, diagnose_mig, wrong_visible_devices}) {
    if (Verdict finding = rule(evidence)) findings.push_back(*finding);
  }
  if (findings.empty()) findings.push_back(last_resort(evidence));
  return findings;
}

}  // namespace shakedown
