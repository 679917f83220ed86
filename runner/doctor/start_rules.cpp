// Why CUDA won't start. Errors 35, 100 and 999 each have several causes, so the rules look at the machine instead.
#include <algorithm>
#include <cstring>

#include <shakedown/cuda_errors.hpp>
#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

#include "doctor/rules.hpp"

namespace shakedown::rules {
namespace {

using State = DriverReading::State;

std::string other_libcudas(const System& system) {
  std::vector<std::string> others = system.libcudas;
  others.erase(std::remove(others.begin(), others.end(), system.loaded_libcuda), others.end());
  return others.empty() ? "" : format(" Not loaded: {}.", join(others, ", "));
}

bool has_node(const System& system, const std::string& path) {
  return std::any_of(system.nodes.begin(), system.nodes.end(),
                     [&](const DeviceNode& node) { return node.path == path; });
}

// The driver of a WSL2 machine lies in this folder only if Windows has an NVIDIA GPU.
std::optional<std::string> wsl_driver(const Machine& machine) {
  for (const std::string& file : machine.system.libcudas) {
    if (machine.platform.wsl && contains(file, "/usr/lib/wsl/")) return file;
  }
  return std::nullopt;
}

}  // namespace

Findings no_answer(const Examination& examination) {
  const std::optional<Result>& failure = examination.survey_failure;
  if (!failure) return {};
  const std::optional<FindingKind> kind = finding_named(failure->finding);
  const char* what =
      examination.machine.driver_is_stuck ? "The driver hangs or crashes" : "The driver could not be asked";
  return {{kind.value_or(FindingKind::start_failed), format("{}: {}", what, fact_of(*failure))}};
}

Findings no_gpu(const Examination& examination) {
  const Machine& machine = examination.machine;
  const State state = machine.driver().state;
  const bool has_gpu = sign_of_a_gpu(machine.platform) || wsl_driver(machine) || !machine.telemetry.gpus.empty();
  if (state != State::hidden && (has_gpu || state == State::wont_load || state == State::call_failed)) return {};
  Finding finding(state == State::hidden ? FindingKind::gpus_hidden : FindingKind::no_gpu,
                  with_full_stop(machine.gpu_problem));
  finding.fails = examination.gpu_required;
  return {finding};
}

Findings wrong_library(const Examination& examination) {
  const DriverReading& driver = examination.machine.driver();
  const std::optional<std::string> windows_driver = wsl_driver(examination.machine);
  if (driver.state == State::stub) {
    return {{FindingKind::stub_library, format("The loader took {}, the toolkit's stub, for the driver.{}",
                                               driver.library, other_libcudas(examination.machine.system))}};
  }
  if (windows_driver && !driver.library.empty() &&
      !contains(examination.machine.system.loaded_libcuda, "/usr/lib/wsl/")) {
    return {{FindingKind::wsl_driver_hidden, format("{}, a Linux driver, hides Windows' own, {}.",
                                                    examination.machine.system.loaded_libcuda, *windows_driver)}};
  }
  if (driver.state == State::wont_load) {
    return {{FindingKind::driver_broken,
             format("The driver won't load: {}.{}", driver.detail, other_libcudas(examination.machine.system))}};
  }
  if (driver.state != State::not_installed) return {};
  const std::string cause =
      "There is a GPU, and the loader finds no libcuda.so.1." + other_libcudas(examination.machine.system);
  if (!examination.machine.system.libcudas.empty()) {
    return {{FindingKind::driver_missing, cause, "Add the driver's folder to /etc/ld.so.conf.d, and run ldconfig."}};
  }
  return {{FindingKind::driver_missing, cause,
           examination.machine.platform.container
               ? "Start the container with NVIDIA's runtime, and with 'compute' in NVIDIA_DRIVER_CAPABILITIES."
               : "Install the NVIDIA driver. On a Jetson it is part of the BSP."}};
}

Findings wrong_version(const Examination& examination) {
  const int error = examination.machine.driver().error;
  const std::string library = examination.machine.system.loaded_libcuda;
  const std::string version = libcuda_version(library);
  const std::string& module = examination.machine.system.module_version;
  const auto known = [](const std::string& text) { return text.empty() ? "unknown" : text; };
  const std::string versions =
      format("{} has version {}, and the kernel module {}", library, known(version), known(module));
  const bool differ = !version.empty() && !module.empty() && version != module;
  const bool refused = error == cuda_error::driver_mismatch || error == cuda_error::no_forward_compatibility;

  if (contains(library, "/compat") && !refused) return {};  // it is made to differ
  if (contains(library, "/compat") || (error == cuda_error::no_forward_compatibility && !differ)) {
    return {{FindingKind::forward_compatibility,
             format("A forward-compatibility driver was loaded, which this GPU or module can't use: {}.{}", versions,
                    other_libcudas(examination.machine.system))}};
  }
  if (refused || differ || examination.machine.telemetry.nvml_version_mismatch) {
    return {{FindingKind::version_mismatch,
             format("The driver's parts don't match: {}.{}", versions, other_libcudas(examination.machine.system))}};
  }
  return {};
}

Findings denied_node(const Examination& examination) {
  const System& system = examination.machine.system;
  for (const DeviceNode& node : system.nodes) {
    const std::string cause = format("{} won't open: {}.", node.path, std::strerror(node.error));
    if (node.error == EPERM) {
      return {{FindingKind::cgroup_denied, cause + " The device cgroup forbids it.",
               examination.machine.platform.container
                   ? "Recreate the container. 'systemctl daemon-reload' drops its rule, "
                     "unless it is given the nodes with --device or CDI."
                   : "Ask the scheduler for a GPU, as with 'srun --gpus=1', or allow the "
                     "node in the service's DeviceAllow."}};
    }
    if (node.error != EACCES) continue;
    std::string cure = format("Run 'sudo usermod -aG {} $USER', and log in again.", node.group_name);
    if (examination.machine.platform.container) cure = format("Start the container with '--group-add {}'.", node.group);
    if (node.group == 0) cure = "Give the node a group that this user is in, such as video, with a udev rule.";
    return {{FindingKind::node_denied, format("{} It belongs to the group {}.", cause, node.group_name), cure}};
  }
  return {};
}

Findings missing_module(const Examination& examination) {
  const System& system = examination.machine.system;
  if (examination.machine.platform.tegra || examination.machine.platform.wsl) return {};
  if (!has_node(system, "/dev/nvidiactl") && system.module_version.empty()) {
    if (examination.machine.platform.pci_gpus.empty()) return {};
    return {{FindingKind::module_not_loaded,
             format("A GPU is on PCI at {}, and the nvidia module is not loaded.",
                    examination.machine.platform.pci_gpus.front()),
             contains(system.modules, "nouveau")
                 ? "nouveau holds the GPU: blacklist it, rebuild the initramfs, and reboot."
                 : "Run 'sudo modprobe nvidia'. If that fails, see dmesg: it may be unsigned, or built for another "
                   "kernel."}};
  }
  // Without that module the driver gives an error, and not just an empty list.
  if (examination.machine.driver().state != State::call_failed) return {};
  const bool unloaded = !system.modules.empty() && !contains(system.modules, "nvidia_uvm");
  if (!unloaded && has_node(system, "/dev/nvidia-uvm")) return {};
  return {{FindingKind::uvm_missing,
           format("{}. CUDA needs it, though nvidia-smi doesn't.",
                  unloaded ? "The module nvidia_uvm is not loaded" : "/dev/nvidia-uvm is missing"),
           format("Run 'sudo modprobe nvidia_uvm' and 'sudo nvidia-modprobe -u -c 0'{}.",
                  examination.machine.platform.container ? " on the host, and recreate the container" : "")}};
}

Findings wrong_visible_devices(const Examination& examination) {
  const DriverReading& driver = examination.machine.driver();
  const std::optional<std::string>& named = examination.machine.platform.visible_devices;
  if (!named || (driver.state != State::no_device && driver.error != cuda_error::invalid_device)) return {};
  return {
      {FindingKind::visible_devices, format("CUDA_VISIBLE_DEVICES is '{}', and with that {}.", *named, driver.detail)}};
}

Findings error_with_one_cause(const Examination& examination) {
  const DriverReading& driver = examination.machine.driver();
  if (driver.error == cuda_error::system_not_ready) {
    return {
        {FindingKind::fabric_manager, driver.detail + ": this node's NVSwitches are not set up.",
         format("Install nvidia-fabricmanager of the driver's exact version{}, and start it.",
                examination.machine.system.module_version.empty() ? ""
                                                                  : ", " + examination.machine.system.module_version)}};
  }
  if (driver.error == cuda_error::out_of_memory && examination.machine.system.address_limit) {
    return {{FindingKind::address_space,
             format("{}: 'ulimit -v' limits each process to {}, and CUDA reserves more just to start.", driver.detail,
                    size_text(*examination.machine.system.address_limit))}};
  }
  return {};
}

Findings unexplained_start(const Examination& examination) {
  const DriverReading& driver = examination.machine.driver();
  if (examination.machine.platform.wsl) {
    return {{FindingKind::driver_too_old, driver.detail + ", with Windows' own driver.",
             "Update the driver in Windows, and run 'wsl --shutdown'."}};
  }
  if (driver.error == cuda_error::insufficient_driver) {
    return {{FindingKind::driver_too_old,
             format("{}, from {}.", driver.detail, examination.machine.system.loaded_libcuda),
             "Take the driver, the toolkit and the BSP from one release."}};
  }
  return {{FindingKind::start_failed,
           format("{}, and the library, the modules and the nodes all look right.", driver.detail)}};
}

Findings mig_mode(const Examination& examination) {
  const std::vector<GpuTelemetry>& gpus = examination.machine.telemetry.gpus;
  const auto count = std::count_if(gpus.begin(), gpus.end(), [](const GpuTelemetry& gpu) { return gpu.mig == true; });
  if (count == 0) return {};
  Finding finding{FindingKind::mig, format("MIG is on for {} of {} GPUs. CUDA sees only the instances of such a GPU.",
                                           count, gpus.size())};
  finding.fails = examination.machine.devices.empty();
  return {finding};
}

}  // namespace shakedown::rules
