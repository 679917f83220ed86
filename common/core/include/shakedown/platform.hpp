// What the operating system and the environment say, without asking CUDA.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct Platform {
  std::vector<std::string> device_nodes;  // NVIDIA's, as "/dev/nvidia0"
  std::vector<std::string> pci_gpus;      // bus addresses, except of GPUs that are set aside for virtual machines
  bool tegra = false;
  bool container = false;
  bool wsl = false;
  std::optional<std::string> visible_devices;  // CUDA_VISIBLE_DEVICES
};

// Reads /proc, /sys and /dev, below $SHAKEDOWN_SYSROOT if that is set.
Platform read_platform();

// The start of a file such as "/proc/meminfo", below $SHAKEDOWN_SYSROOT. Empty if it can't be read.
std::string read_system_file(const std::string& path, std::size_t limit = 8192);
std::string system_path(const std::string& path);
bool system_has(const std::string& path);
std::vector<std::string> system_names_in(const std::string& folder);  // sorted

// Evidence that this machine was given an NVIDIA GPU, if there is any.
std::optional<std::string> sign_of_a_gpu(const Platform& platform);
bool gpus_hidden_on_purpose(const Platform& platform);

// Empty if it is not set.
std::string environment_text(const char* name);

// The board that the user wants emulated, and, in a process that the runner has set up for that, its facts.
inline constexpr const char* board_name_variable = "SHAKEDOWN_AS";
inline constexpr const char* board_facts_variable = "SHAKEDOWN_BOARD_FACTS";

// SHAKEDOWN_REQUIRE_GPU
bool environment_requires_gpu();

}  // namespace shakedown
