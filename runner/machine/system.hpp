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

struct System {
  std::string module_version;  // empty if no NVIDIA module is loaded
  std::vector<std::string> modules;
  std::vector<std::string> module_gpus;  // the bus addresses that the module has taken on
  bool iommu = false;
  // These are files, with links resolved.
  std::string loaded_libcuda;
  std::vector<std::string> libcudas;  // every one that might be loaded
  std::vector<DeviceNode> nodes;
  std::optional<std::uint64_t> address_limit;
  std::optional<std::uint64_t> locked_memory_limit;
  std::vector<std::string> environment;  // NAME=VALUE, of the variables that bear on CUDA
};

// `libcuda` is the path that the loader took, if any. This opens no node.
System read_system(const Platform& platform, const std::string& libcuda);

// Opening a node wakes its GPU, and can hang: call this in a child. It prints each one's errno on a line.
int open_nodes(const std::vector<DeviceNode>& nodes);

// "580.95.05" of ".../libcuda.so.580.95.05". Empty for a Jetson's, whose name has none.
std::string libcuda_version(const std::string& path);

}  // namespace shakedown
