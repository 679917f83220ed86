#include <shakedown/facts.hpp>

namespace shakedown {

const std::vector<NamedAttribute>& known_attributes() {
  static const std::vector<NamedAttribute> attributes{
      {Attribute::clock_khz, "clock_khz"},
      {Attribute::multiprocessors, "multiprocessors"},
      {Attribute::integrated, "integrated"},
      {Attribute::can_map_host_memory, "can_map_host_memory"},
      {Attribute::compute_mode, "compute_mode"},
      {Attribute::memory_clock_khz, "memory_clock_khz"},
      {Attribute::threads_per_multiprocessor, "threads_per_multiprocessor"},
      {Attribute::copy_engines, "copy_engines"},
      {Attribute::compute_major, "compute_major"},
      {Attribute::compute_minor, "compute_minor"},
      {Attribute::shared_memory_per_multiprocessor, "shared_memory_per_multiprocessor"},
      {Attribute::managed_memory, "managed_memory"},
      {Attribute::host_native_atomics, "host_native_atomics"},
      {Attribute::pageable_memory_access, "pageable_memory_access"},
      {Attribute::concurrent_managed_access, "concurrent_managed_access"},
      {Attribute::host_pointer_for_registered_memory, "host_pointer_for_registered_memory"},
      {Attribute::cooperative_launch, "cooperative_launch"},
      {Attribute::shared_memory_opt_in, "shared_memory_opt_in"},
      {Attribute::host_register, "host_register"},
      {Attribute::pageable_access_by_host_page_tables, "pageable_access_by_host_page_tables"},
      {Attribute::virtual_memory_management, "virtual_memory_management"},
      {Attribute::memory_pools, "memory_pools"},
      {Attribute::pool_handle_types, "pool_handle_types"},
      {Attribute::cluster_launch, "cluster_launch"},
      {Attribute::tensor_maps, "tensor_maps"},
      {Attribute::host_numa_id, "host_numa_id"},
      {Attribute::host_numa_memory_pools, "host_numa_memory_pools"},
      {Attribute::host_memory_pools, "host_memory_pools"},
  };
  return attributes;
}

std::string_view name_of(Attribute attribute) {
  for (const NamedAttribute& known : known_attributes()) {
    if (known.attribute == attribute) return known.name;
  }
  return "unnamed";
}

std::optional<int> DeviceFacts::value(Attribute attribute) const {
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? std::nullopt : found->second;
}

int DeviceFacts::compute_capability() const {
  return 10 * value(Attribute::compute_major).value_or(0) + value(Attribute::compute_minor).value_or(0);
}

bool DeviceFacts::takes_one_process() const {
  constexpr int exclusive_thread = 1;
  constexpr int exclusive_process = 3;
  const std::optional<int> mode = value(Attribute::compute_mode);
  return mode == exclusive_thread || mode == exclusive_process;
}

std::string version_text(int cuda_version) {
  return std::to_string(cuda_version / 1000) + "." + std::to_string(cuda_version % 1000 / 10);
}

}  // namespace shakedown
