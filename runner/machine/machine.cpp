#include "machine/machine.hpp"

#include <shakedown/text.hpp>

namespace shakedown {

CapabilityAnswers Machine::capabilities(std::size_t device) const {
  if (!saved_capabilities.empty()) return saved_capabilities.at(device);
  CapabilityAnswers answers;
  for (const CapabilityRow& row : capability_table()) {
    answers.emplace_back(row.name, Need(row.capability).answer(devices.at(device), SHAKEDOWN_TOOLKIT_VERSION));
  }
  return answers;
}

std::string gpu_text(const DeviceFacts& gpu) {
  if (gpu.driver == 0) return gpu.name;
  return format("{}, sm_{}, {} MiB, driver for CUDA {}", gpu.name, gpu.compute_capability(), gpu.memory_bytes >> 20,
                version_text(gpu.driver));
}

}  // namespace shakedown
