#include "machine/telemetry.hpp"

#include <algorithm>
#include <array>

#include <shakedown/json.hpp>
#include <shakedown/nvml.hpp>
#include <shakedown/output_file.hpp>
#include <shakedown/text.hpp>

#include "machine/host_platform.hpp"

namespace shakedown {
namespace {

using NvmlStatus = nvml::Status;

Json ask_nvml_about(nvml::Device device) {
  std::array<char, nvml::text_size> uuid{};
  nvml::get_uuid(device, uuid.data(), uuid.size() - 1);
  Json gpu = {{"uuid", uuid.data()}};
  unsigned value = 0;
  unsigned pending = 0;
  if (nvml::get_clock(device, nvml::Clock::sm, &value) == NvmlStatus::success) gpu["clock"] = value;
  if (nvml::get_clock(device, nvml::Clock::memory, &value) == NvmlStatus::success) gpu["memory_clock"] = value;
  if (nvml::get_temperature(device, nvml::Sensor::die, &value) == NvmlStatus::success) gpu["celsius"] = value;
  if (nvml::get_power_limit(device, &value) == NvmlStatus::success) gpu["power_limit"] = value;
  if (nvml::get_mig_mode(device, &value, &pending) == NvmlStatus::success) gpu["mig"] = value;
  return gpu;
}

Json ask_nvml() {
  const NvmlStatus started = nvml::init();
  if (started == NvmlStatus::library_not_found) return {{"problem", "it is not installed"}};
  if (started != NvmlStatus::success) {
    return {{"problem", format("nvmlInit returned {}", static_cast<int>(started))},
            {"mismatch", started == NvmlStatus::version_mismatch}};
  }
  unsigned count = 0;
  if (const NvmlStatus status = nvml::get_count(&count); status != NvmlStatus::success) {
    return {{"problem", format("it starts, and its queries return {}", static_cast<int>(status))}};
  }
  Json gpus = Json::array();
  for (unsigned i = 0; i < count; ++i) {
    nvml::Device device = nullptr;
    if (nvml::get_by_index(i, &device) == NvmlStatus::success) gpus.push_back(ask_nvml_about(device));
  }
  return {{"gpus", gpus}};
}

unsigned scaled_down(const std::string& number, long long divisor) {
  return static_cast<unsigned>(std::max(std::strtoll(number.c_str(), nullptr, 10) / divisor, 0LL));
}

TegraTelemetry read_tegra_gpu() {
  TegraTelemetry gpu;
  for (const std::string& name : system_names_in("/sys/class/devfreq")) {
    if (!contains(name, ".gpu") && !contains(name, ".ga10b") && !contains(name, "gpu-gpc")) continue;
    const std::string folder = "/sys/class/devfreq/" + name;
    gpu.clock_mhz = scaled_down(read_system_line(folder + "/cur_freq"), 1'000'000);
    for (const std::string& hertz : split(read_system_line(folder + "/available_frequencies"), ' ')) {
      gpu.top_clock_mhz = std::max(gpu.top_clock_mhz, scaled_down(hertz, 1'000'000));
    }
  }
  for (const std::string& zone : system_names_in("/sys/class/thermal")) {
    const std::string type = read_system_line("/sys/class/thermal/" + zone + "/type");
    if (starts_with(type, "gpu") || starts_with(type, "GPU")) {
      gpu.celsius = scaled_down(read_system_line("/sys/class/thermal/" + zone + "/temp"), 1000);
    }
  }
  return gpu;
}

}  // namespace

GpuTelemetry Telemetry::of(const std::string& uuid) const {
  const auto found = std::find_if(gpus.begin(), gpus.end(), [&](const GpuTelemetry& gpu) { return gpu.uuid == uuid; });
  GpuTelemetry readings = found == gpus.end() ? GpuTelemetry{} : *found;
  if (!readings.clock_mhz && tegra.clock_mhz > 0) readings.clock_mhz = tegra.clock_mhz;
  if (!readings.celsius && tegra.celsius > 0) readings.celsius = tegra.celsius;
  return readings;
}

int print_nvml() {
  const OutputFile answer("-");
  answer.write(json_text(ask_nvml()));
  return 0;
}

Telemetry read_telemetry(const std::string& nvml_output) {
  Telemetry telemetry;
  if (read_platform().tegra) telemetry.tegra = read_tegra_gpu();
  const Json json = Json::parse(nvml_output, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) {
    telemetry.nvml_problem = "it hung or crashed";
    return telemetry;
  }
  telemetry.nvml_problem = json.value("problem", "");
  telemetry.nvml_version_mismatch = json.value("mismatch", false);
  for (const Json& gpu : json.value("gpus", Json::array())) {
    const auto number = [&](const char* name) {
      return gpu.contains(name) ? std::optional(gpu[name].get<unsigned>()) : std::nullopt;
    };
    telemetry.gpus.push_back({gpu.value("uuid", ""), number("clock"), number("memory_clock"), number("celsius"),
                              number("power_limit"),
                              number("mig") ? std::optional(number("mig") != 0U) : std::nullopt});
  }
  return telemetry;
}

}  // namespace shakedown
