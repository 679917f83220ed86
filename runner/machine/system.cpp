#include "machine/system.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <shakedown/output_file.hpp>
#include <shakedown/text.hpp>

#include "machine/host_platform.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

bool is_version(const std::string& word) {
  return contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos;
}

// "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build ..."
std::string read_module_version() {
  const std::vector<std::string> words = split(read_system_line("/proc/driver/nvidia/version"), ' ');
  const auto found = std::find_if(words.begin(), words.end(), is_version);
  return found != words.end() ? *found : read_system_line("/sys/module/nvidia/version");
}

std::vector<std::string> read_modules() {
  std::vector<std::string> names;
  for (const std::string& line : split(read_system_file("/proc/modules", std::size_t{256} << 10), '\n')) {
    const std::string name = line.substr(0, line.find(' '));
    if (starts_with(name, "nvidia") || name == "nvgpu" || name == "nouveau") names.push_back(name);
  }
  return names;
}

std::string resolved(const std::string& path) {
  std::error_code error;
  const std::string file = fs::canonical(path, error);
  return error ? path : file;
}

std::vector<std::string> find_libcudas() {
  std::vector<std::string> folders = split(environment_text("LD_LIBRARY_PATH"), ':');
  for (const char* folder :
       {"/usr/lib/wsl/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
        "/usr/lib/aarch64-linux-gnu/nvidia", "/usr/lib/aarch64-linux-gnu/tegra", "/opt/nvidia/l4t-gpu-libs/nvgpu",
        "/opt/nvidia/l4t-gpu-libs/openrm", "/usr/lib64", "/usr/lib", "/usr/local/nvidia/lib64",
        "/usr/local/cuda/compat", "/usr/local/cuda/lib64/stubs"}) {
    folders.push_back(system_path(folder));
  }
  std::vector<std::string> files;
  for (const std::string& folder : folders) {
    std::error_code absent;
    const std::string file = fs::canonical(fs::path(folder) / "libcuda.so.1", absent);
    if (!absent && !contains(files, file)) files.push_back(file);
  }
  return files;
}

std::vector<DeviceNode> find_nodes(const Platform& platform) {
  std::vector<std::string> paths = platform.device_nodes;
  paths.insert(paths.end(), {"/dev/nvidia-uvm", "/dev/nvgpu/igpu0/ctrl", "/dev/dxg"});
  for (const std::string& name : system_names_in("/dev/dri")) {
    if (platform.tegra && starts_with(name, "render")) paths.push_back("/dev/dri/" + name);
  }
  std::vector<DeviceNode> nodes;
  for (const std::string& path : paths) {
    struct stat status{};
    if (stat(system_path(path).c_str(), &status) != 0 || S_ISDIR(status.st_mode)) continue;
    const group* owner = getgrgid(status.st_gid);
    nodes.push_back({path, status.st_gid, owner != nullptr ? owner->gr_name : std::to_string(status.st_gid), -1});
  }
  return nodes;
}

std::optional<std::uint64_t> limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

}  // namespace

System read_system(const Platform& platform, const std::string& libcuda) {
  System system;
  system.module_version = read_module_version();
  system.modules = read_modules();
  system.module_gpus = system_names_in("/proc/driver/nvidia/gpus");
  system.iommu = !system_names_in("/sys/class/iommu").empty();
  system.loaded_libcuda = resolved(libcuda);
  system.libcudas = find_libcudas();
  system.nodes = find_nodes(platform);
  system.address_limit = limit_on(RLIMIT_AS);
  system.locked_memory_limit = limit_on(RLIMIT_MEMLOCK);
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_FORCE_PTX_JIT", "CUDA_INJECTION64_PATH",
                           "CUDA_LAUNCH_BLOCKING", "CUDA_MPS_PIPE_DIRECTORY", "NVIDIA_VISIBLE_DEVICES",
                           "NVIDIA_DRIVER_CAPABILITIES", "LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (const char* value = std::getenv(name)) system.environment.push_back(format("{}={}", name, value));
  }
  return system;
}

int open_nodes(const std::vector<DeviceNode>& nodes) {
  for (const DeviceNode& node : nodes) {
    const int descriptor = open(system_path(node.path).c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    write_all(STDOUT_FILENO, format("{}\n", descriptor < 0 ? errno : 0));
  }
  return 0;
}

std::string libcuda_version(const std::string& path) {
  const std::string name = fs::path(path).filename();
  const std::string version = name.substr(std::min(name.size(), std::string_view("libcuda.so.").size()));
  return is_version(version) && !starts_with(version, "1.") ? version : "";
}

}  // namespace shakedown
