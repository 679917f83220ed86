#include "machine/machine.hpp"

#include <strings.h>

#include <algorithm>

#include <shakedown/text.hpp>

namespace shakedown {

CapabilityAnswers Machine::capabilities(std::size_t device) const {
  if (!saved_capabilities.empty()) return saved_capabilities.at(device);
  CapabilityAnswers answers;
  for (const CapabilityRow& row : capability_table()) {
    answers.emplace(row.name, Need(row.capability).answer(devices.at(device), SHAKEDOWN_TOOLKIT_VERSION));
  }
  return answers;
}

bool Machine::sees_gpu_at(const std::string& bus_address) const {
  // CUDA writes an address in capitals, and sysfs in small letters.
  return std::any_of(devices.begin(), devices.end(), [&](const DeviceFacts& gpu) {
    return strcasecmp(gpu.bus_address.c_str(), bus_address.c_str()) == 0;
  });
}

std::string gpu_text(const DeviceFacts& gpu) {
  if (gpu.driver == 0) return gpu.name;
  if (gpu.simulated)
    return fmt::format("{}, sm_{}, {} MiB", gpu.name, gpu.compute_capability(), gpu.memory_bytes >> 20);
  return fmt::format("{}, sm_{}, {} MiB, driver for CUDA {}", gpu.name, gpu.compute_capability(),
                     gpu.memory_bytes >> 20, version_text(gpu.driver));
}

}  // namespace shakedown
