// A GPU as plain data, so that every decision about it can be made, and tested, without one.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// The numbers of CUdevice_attribute. They are written out because old toolkits lack the newer names.
enum class Attribute {
  clock_khz = 13,
  multiprocessors = 16,
  integrated = 18,
  can_map_host_memory = 19,
  compute_mode = 20,
  memory_clock_khz = 36,
  threads_per_multiprocessor = 39,
  copy_engines = 40,
  compute_major = 75,
  compute_minor = 76,
  shared_memory_per_multiprocessor = 81,
  managed_memory = 83,
  host_native_atomics = 86,
  pageable_memory_access = 88,
  concurrent_managed_access = 89,
  host_pointer_for_registered_memory = 91,
  cooperative_launch = 95,
  shared_memory_opt_in = 97,
  host_register = 99,
  pageable_access_by_host_page_tables = 100,
  virtual_memory_management = 102,
  memory_pools = 115,
  pool_handle_types = 119,
  cluster_launch = 120,
  tensor_maps = 127,
  host_numa_id = 134,
  host_numa_memory_pools = 142,
  host_memory_pools = 144,
};

struct NamedAttribute {
  Attribute attribute;
  std::string_view name;
};

// Every attribute that is read from a driver.
const std::vector<NamedAttribute>& known_attributes();
std::string_view name_of(Attribute attribute);

// A board's profile may leave any of these unknown, and a number is then 0.
struct DeviceFacts {
  std::string name;
  std::string uuid;
  std::string bus_address;
  std::uint64_t memory_bytes = 0;
  // An empty value: the driver is older than the attribute. No entry: it is not known.
  std::map<Attribute, std::optional<int>> attributes;
  std::vector<int> peers;  // the GPUs whose memory this one can reach

  int driver = 0;  // as CUDA numbers versions: 12060 is 12.6
  int gpu_count = 1;
  bool wsl = false;
  std::map<std::string, bool> libraries;  // by name, whether it is installed
  // Under emulation: what this board lacks, the GPU is taken to lack too.
  std::shared_ptr<const DeviceFacts> emulated_board;

  std::optional<int> value(Attribute attribute) const;
  bool flag(Attribute attribute) const { return value(attribute).value_or(0) != 0; }
  bool was_asked(Attribute attribute) const { return attributes.count(attribute) != 0; }
  int compute_capability() const;  // 87 for 8.7
  bool takes_one_process() const;  // an exclusive compute mode
};

// As one line of JSON, and back, which throws on bad text.
std::string facts_text(const DeviceFacts& gpu);
DeviceFacts facts_from_text(std::string_view text);

std::string version_text(int cuda_version);  // 12060 as "12.6"

}  // namespace shakedown
