// What the GPUs' sensors and counters read at one moment. Any reading may be missing.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct GpuTelemetry {
  std::string uuid;
  std::optional<unsigned> clock_mhz;
  std::optional<unsigned> memory_clock_mhz;
  std::optional<unsigned> celsius;
  std::optional<unsigned> power_limit_milliwatts;
  std::optional<bool> mig;
};

// A Jetson's GPU, from sysfs: on Orin, NVML starts and then fails its queries. A number is 0 where it is not known.
struct TegraTelemetry {
  unsigned clock_mhz = 0;
  unsigned top_clock_mhz = 0;  // the highest that its firmware offers
  unsigned celsius = 0;
};

struct Telemetry {
  std::string nvml_problem;  // why NVML has nothing to say
  bool nvml_version_mismatch = false;
  std::vector<GpuTelemetry> gpus;  // all that NVML lists, whether or not CUDA sees them
  TegraTelemetry tegra;

  GpuTelemetry of(const std::string& uuid) const;  // from whichever source has each reading
};

// NVML can hang as the driver can. So a child calls the first of these, and its parent gives its output to the second.
int print_nvml();
Telemetry read_telemetry(const std::string& nvml_output);

}  // namespace shakedown
