// A GPU's readings as JSON, with null for one that is missing.
#pragma once

#include <shakedown/json.hpp>

#include "machine/telemetry.hpp"

namespace shakedown {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
std::optional<T> unless_null(const Json& object, const char* name) {
  const Json value = object.value(name, Json());
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

// Without the UUID.
inline Json readings_json(const GpuTelemetry& gpu) {
  Json json;
#define SHAKEDOWN_WRITE_READING(type, name) json[#name] = or_null(gpu.name);
  SHAKEDOWN_GPU_READINGS(SHAKEDOWN_WRITE_READING)
#undef SHAKEDOWN_WRITE_READING
  return json;
}

inline GpuTelemetry readings_from(const Json& json) {
  GpuTelemetry gpu;
  gpu.uuid = json.value("uuid", "");
#define SHAKEDOWN_READ_READING(type, name) gpu.name = unless_null<type>(json, #name);
  SHAKEDOWN_GPU_READINGS(SHAKEDOWN_READ_READING)
#undef SHAKEDOWN_READ_READING
  return gpu;
}

}  // namespace shakedown
