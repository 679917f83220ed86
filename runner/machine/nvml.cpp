#include "machine/nvml.hpp"

#include <dlfcn.h>

#include <array>

#include <shakedown/json.hpp>
#include <shakedown/library.hpp>
#include <shakedown/output_file.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

constexpr int function_not_found = 13;
constexpr int library_and_module_differ = 18;

template <class... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  void* symbol = dlsym(library, name);
  return symbol == nullptr ? function_not_found : reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...);
}

Json read_gpu(void* library, void* device) {
  constexpr int sm_clock = 1, memory_clock = 2, die_sensor = 0;
  std::array<char, 96> uuid{};
  call(library, "nvmlDeviceGetUUID", device, uuid.data(), static_cast<unsigned>(uuid.size() - 1));
  Json gpu = {{"uuid", uuid.data()}};
  unsigned value = 0;
  unsigned pending = 0;
  if (call(library, "nvmlDeviceGetClockInfo", device, sm_clock, &value) == 0) gpu["clock"] = value;
  if (call(library, "nvmlDeviceGetClockInfo", device, memory_clock, &value) == 0) gpu["memory_clock"] = value;
  if (call(library, "nvmlDeviceGetTemperature", device, die_sensor, &value) == 0) gpu["celsius"] = value;
  if (call(library, "nvmlDeviceGetEnforcedPowerLimit", device, &value) == 0) gpu["power_limit"] = value;
  if (call(library, "nvmlDeviceGetMigMode", device, &value, &pending) == 0) gpu["mig"] = value;
  return gpu;
}

Json read_all() {
  void* library = load_library("libnvidia-ml.so.1").handle;
  if (library == nullptr) return {{"problem", "it is not installed"}};
  if (const int error = call(library, "nvmlInit_v2")) {
    return {{"problem", format("nvmlInit returned {}", error)}, {"mismatch", error == library_and_module_differ}};
  }
  unsigned count = 0;
  if (const int error = call(library, "nvmlDeviceGetCount_v2", &count)) {
    return {{"problem", format("it starts, and its queries return {}", error)}};
  }
  Json gpus = Json::array();
  for (unsigned i = 0; i < count; ++i) {
    void* device = nullptr;
    if (call(library, "nvmlDeviceGetHandleByIndex_v2", i, &device) == 0) gpus.push_back(read_gpu(library, device));
  }
  return {{"gpus", gpus}};
}

}  // namespace

int print_nvml() {
  const OutputFile answer("-");
  answer.write(json_text(read_all()));
  return 0;
}

Nvml nvml_from_text(const std::string& text) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) return {"it hung or crashed", false, {}};
  Nvml nvml{json.value("problem", ""), json.value("mismatch", false), {}};
  for (const Json& gpu : json.value("gpus", Json::array())) {
    const auto number = [&](const char* name) {
      return gpu.contains(name) ? std::optional(gpu[name].get<unsigned>()) : std::nullopt;
    };
    nvml.gpus.push_back({gpu.value("uuid", ""), number("clock"), number("memory_clock"), number("celsius"),
                         number("power_limit"), number("mig")});
  }
  return nvml;
}

}  // namespace shakedown
