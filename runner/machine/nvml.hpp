// What NVML adds, where it works. On Orin it starts and then fails its queries, so each answer may be missing.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct NvmlGpu {
  std::string uuid;
  std::optional<unsigned> clock_mhz;
  std::optional<unsigned> memory_clock_mhz;
  std::optional<unsigned> celsius;
  std::optional<unsigned> power_limit_milliwatts;
  std::optional<unsigned> mig;  // 1 if it is on
};

struct Nvml {
  std::string problem;  // why it has nothing to say
  bool version_mismatch = false;
  std::vector<NvmlGpu> gpus;  // also those that CUDA doesn't see
};

// It can hang as the driver can, so one is for a child to call, and the other reads that child's output.
int print_nvml();
Nvml nvml_from_text(const std::string& text);

}  // namespace shakedown
