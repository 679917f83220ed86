#include <shakedown/platform.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

// WSL2's /dev/dxg doesn't count: it stands for a GPU of any maker.
std::vector<std::string> find_device_nodes() {
  std::vector<std::string> nodes;
  for (const std::string& name : system_names_in("/dev")) {
    const bool numbered = starts_with(name, "nvidia") && std::isdigit(static_cast<unsigned char>(name[6])) != 0;
    const bool tegra = name == "nvgpu" || name == "nvhost-gpu" || name == "nvhost-ctrl-gpu" || name == "nvmap";
    if (numbered || name == "nvidiactl" || tegra) nodes.push_back("/dev/" + name);
  }
  return nodes;
}

std::vector<std::string> find_pci_gpus() {
  std::vector<std::string> gpus;
  for (const std::string& address : system_names_in("/sys/bus/pci/devices")) {
    const std::string folder = "/sys/bus/pci/devices/" + address;
    std::error_code unbound;
    if (fs::read_symlink(system_path(folder + "/driver"), unbound).filename() == "vfio-pci") continue;
    // NVIDIA also makes bridges and audio functions; class 03 is a display or 3D controller.
    if (starts_with(read_system_file(folder + "/vendor"), "0x10de") &&
        starts_with(read_system_file(folder + "/class"), "0x03")) {
      gpus.push_back(address);
    }
  }
  return gpus;
}

bool in_container() {
  if (system_has("/.dockerenv") || system_has("/run/.containerenv") || system_has("/.singularity.d")) return true;
  if (system_has("/run/systemd/container") && !starts_with(read_system_file("/run/systemd/container"), "wsl")) {
    return true;
  }
  if (system_has("/var/run/secrets/kubernetes.io")) return true;
  const std::string groups = read_system_file("/proc/1/cgroup");
  return contains(groups, "docker") || contains(groups, "kubepods") || contains(groups, "containerd") ||
         contains(groups, "/lxc");
}

}  // namespace

std::string system_path(const std::string& path) { return environment("SHAKEDOWN_SYSROOT").value_or("") + path; }

bool system_has(const std::string& path) {
  std::error_code ignored;
  return fs::exists(system_path(path), ignored);
}

std::vector<std::string> system_names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(system_path(folder), error), end; !error && entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string read_system_file(const std::string& path, std::size_t limit) {
  std::ifstream file(system_path(path), std::ios::binary);
  std::string text(limit, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(static_cast<std::size_t>(file.gcount()));
  return text;
}

Platform read_platform() {
  Platform platform;
  platform.device_nodes = find_device_nodes();
  platform.pci_gpus = find_pci_gpus();
  platform.tegra = contains(read_system_file("/proc/device-tree/compatible"), "nvidia,tegra") ||
                   contains(read_system_file("/sys/firmware/devicetree/base/compatible"), "nvidia,tegra");
  platform.container = in_container();
  platform.wsl = contains(read_system_file("/proc/sys/kernel/osrelease"), "microsoft-standard");
  platform.visible_devices = environment("CUDA_VISIBLE_DEVICES");
  return platform;
}

std::optional<std::string> sign_of_a_gpu(const Platform& platform) {
  if (!platform.device_nodes.empty()) return platform.device_nodes.front() + " exists";
  // A container sees its host's buses, whether or not it was given a GPU.
  if (platform.container) return std::nullopt;
  if (!platform.pci_gpus.empty()) return "an NVIDIA GPU is on PCI at " + platform.pci_gpus.front();
  if (platform.tegra) return "the device tree names a Tegra";
  return std::nullopt;
}

bool gpus_hidden_on_purpose(const Platform& platform) {
  return platform.visible_devices == "" || platform.visible_devices == "-1";
}

std::string environment_text(const char* name) { return environment(name).value_or(""); }

bool environment_requires_gpu() {
  // Any other word demands the GPU: a misspelt "yes" must not turn the demand off.
  const std::string value = environment("SHAKEDOWN_REQUIRE_GPU").value_or("");
  return !value.empty() && value != "0" && value != "false" && value != "no" && value != "off";
}

}  // namespace shakedown
