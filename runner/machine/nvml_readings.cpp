#include "machine/nvml_readings.hpp"

#include <algorithm>
#include <array>

#include <shakedown/nvml.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

bool succeeded(nvml::Status status) { return status == nvml::Status::success; }

// For a function whose last parameter takes its answer.
template <class Answer, class Function, class... Arguments>
std::optional<Answer> ask(Function function, Arguments... arguments) {
  Answer answer{};
  return succeeded(function(arguments..., &answer)) ? std::optional(answer) : std::nullopt;
}

template <class Function>
std::optional<std::string> ask_text(Function function, nvml::Device device) {
  std::array<char, nvml::text_size + 1> text{};
  if (!succeeded(function(device, text.data(), nvml::text_size))) return std::nullopt;
  return text.data();
}

std::optional<unsigned> read_temperature(nvml::Device device) {
  nvml::Temperature temperature;
  if (succeeded(nvml::get_temperature(device, &temperature))) return std::max(temperature.celsius, 0);
  return ask<unsigned>(nvml::get_legacy_temperature, device, nvml::Sensor::die);
}

// An idle GPU, or one at its power limit, lowers its clocks too. Those are normal, and are left out.
std::optional<std::vector<std::string>> read_slowdowns(nvml::Device device) {
  const auto reasons = ask<unsigned long long>(nvml::get_clock_event_reasons, device);
  if (!reasons) return std::nullopt;
  std::vector<std::string> names;
  if ((*reasons & (nvml::software_thermal_slowdown | nvml::hardware_thermal_slowdown)) != 0) names.emplace_back("heat");
  if ((*reasons & nvml::power_brake_slowdown) != 0) names.emplace_back("power brake");
  if (names.empty() && (*reasons & nvml::hardware_slowdown) != 0) names.emplace_back("hardware slowdown");
  return names;
}

void read_memory_health(nvml::Device device, GpuTelemetry& gpu) {
  gpu.uncorrectable_ecc_errors =
      ask<unsigned long long>(nvml::get_ecc_errors, device, nvml::EccError::uncorrected, nvml::EccCounter::since_reset);
  unsigned correctable = 0, uncorrectable = 0, pending = 0, failed = 0;
  if (succeeded(nvml::get_remapped_rows(device, &correctable, &uncorrectable, &pending, &failed))) {
    gpu.remap_pending = pending != 0;
    gpu.remap_failed = failed != 0;
  } else if (const auto retiring = ask<nvml::Enabled>(nvml::get_retired_pages_pending, device)) {
    gpu.remap_pending = retiring == nvml::Enabled::yes;  // before Ampere, a GPU retires pages instead
  }
}

void read_vgpu(nvml::Device device, GpuTelemetry& gpu) {
  const auto mode = ask<nvml::Virtualization>(nvml::get_virtualization, device);
  if (mode) gpu.vgpu = mode == nvml::Virtualization::vgpu;
  if (gpu.vgpu != true) return;
  const auto licences = ask<nvml::Licences>(nvml::get_licences, device);
  if (!licences || licences->supported == 0) return;
  gpu.licensed = std::any_of(std::begin(licences->features), std::end(licences->features),
                             [](const nvml::Licence& feature) { return feature.licensed != 0; });
}

GpuTelemetry read_gpu(nvml::Device device) {
  GpuTelemetry gpu;
  gpu.uuid = ask_text(nvml::get_uuid, device).value_or("");
  gpu.serial = ask_text(nvml::get_serial, device);
  gpu.clock_mhz = ask<unsigned>(nvml::get_clock, device, nvml::Clock::sm);
  gpu.memory_clock_mhz = ask<unsigned>(nvml::get_clock, device, nvml::Clock::memory);
  gpu.celsius = read_temperature(device);
  gpu.power_limit_milliwatts = ask<unsigned>(nvml::get_power_limit, device);
  gpu.slowdowns = read_slowdowns(device);
  gpu.pcie_generation = ask<unsigned>(nvml::get_pcie_generation, device);
  gpu.pcie_max_generation = ask<unsigned>(nvml::get_pcie_max_generation, device);
  gpu.pcie_width = ask<unsigned>(nvml::get_pcie_width, device);
  gpu.pcie_max_width = ask<unsigned>(nvml::get_pcie_max_width, device);
  if (unsigned mode = 0, pending = 0; succeeded(nvml::get_mig_mode(device, &mode, &pending))) gpu.mig = mode != 0;
  read_memory_health(device, gpu);
  read_vgpu(device, gpu);
  return gpu;
}

}  // namespace

Telemetry ask_nvml() {
  Telemetry telemetry;
  if (const nvml::Status status = nvml::init(); !succeeded(status)) {
    telemetry.nvml_problem = status == nvml::Status::library_not_found
                                 ? "it is not installed"
                                 : format("nvmlInit returned {}", static_cast<int>(status));
    telemetry.nvml_version_mismatch = status == nvml::Status::version_mismatch;
    return telemetry;
  }
  unsigned count = 0;
  if (const nvml::Status status = nvml::get_count(&count); !succeeded(status)) {
    telemetry.nvml_problem = format("it starts, and its queries return {}", static_cast<int>(status));
    return telemetry;
  }
  for (unsigned i = 0; i < count; ++i) {
    nvml::Device device = nullptr;
    const nvml::Status status = nvml::get_by_index(i, &device);
    if (succeeded(status)) telemetry.gpus.push_back(read_gpu(device));
    if (status == nvml::Status::gpu_is_lost) ++telemetry.lost_gpus;
  }
  if (const auto state = ask<nvml::ConfidentialState>(nvml::get_confidential_state)) {
    telemetry.confidential_computing = state->enabled != 0;
  }
  if (const auto ready = ask<unsigned>(nvml::get_confidential_ready)) telemetry.confidential_gpus_ready = *ready != 0;
  return telemetry;
}

}  // namespace shakedown
