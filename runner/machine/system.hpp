// What the files of /proc, /sys and /dev say about the driver. None of this starts CUDA.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <shakedown/platform.hpp>

namespace shakedown {

struct DeviceNode {
  std::string path;
  unsigned group = 0;
  std::string group_name;
  int error = 0;  // errno from opening it; -1 if that is not known
};

// A Jetson's GPU, which NVML doesn't describe. 0 where it is not known.
struct TegraGpu {
  int clock_mhz = 0;
  int top_clock_mhz = 0;  // the highest that its firmware offers
  int celsius = 0;
};

struct System {
  Platform platform;
  std::string module_version;  // empty if no NVIDIA module is loaded
  std::vector<std::string> modules;
  std::vector<std::string> pci_gpus;     // but for those that are set aside for virtual machines
  std::vector<std::string> module_gpus;  // the bus addresses that the module has taken on
  bool iommu = false;
  std::vector<std::string> libcudas;  // every one that might be loaded, with links resolved
  std::vector<DeviceNode> nodes;
  TegraGpu tegra;
  std::optional<std::uint64_t> address_limit;
  std::optional<std::uint64_t> locked_memory_limit;
  std::vector<std::string> environment;  // NAME=VALUE, of the variables that bear on CUDA
};

System read_system();  // it opens no node

// Opening a node wakes its GPU, and can hang: call this in a child. It prints each one's errno on a line.
int open_nodes(const std::vector<DeviceNode>& nodes);

std::string resolved(const std::string& path);
// "580.95.05" of ".../libcuda.so.580.95.05". Empty for a Jetson's, whose name has none.
std::string libcuda_version(const std::string& path);

}  // namespace shakedown
