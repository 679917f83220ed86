// The part of NVML, the driver's management library, that Shakedown calls. It is declared here so that a build needs no
// nvml.h, and tests/unit/nvml_test.cpp holds each declaration against that header.
#pragma once

#include <shakedown/library.hpp>

namespace shakedown::nvml {

enum class Status : unsigned {
  success = 0,
  driver_not_loaded = 9,
  library_not_found = 12,
  function_not_found = 13,
  gpu_is_lost = 15,
  version_mismatch = 18,
};

struct OpaqueDevice;
using Device = OpaqueDevice*;

enum class Clock : unsigned { sm = 1, memory = 2 };
enum class Sensor : unsigned { die = 0 };

inline constexpr unsigned text_size = 96;  // holds a name, a UUID or a serial number

struct Memory {
  unsigned long long total, free, used;
};

// FUNCTION(our name, its name in nvml.h, its parameters)
#define SHAKEDOWN_NVML_FUNCTIONS(FUNCTION)                                         \
  FUNCTION(init, nvmlInit_v2, ())                                                  \
  FUNCTION(get_count, nvmlDeviceGetCount_v2, (unsigned*))                          \
  FUNCTION(get_by_index, nvmlDeviceGetHandleByIndex_v2, (unsigned, Device*))       \
  FUNCTION(get_by_uuid, nvmlDeviceGetHandleByUUID, (const char*, Device*))         \
  FUNCTION(get_uuid, nvmlDeviceGetUUID, (Device, char*, unsigned))                 \
  FUNCTION(get_memory, nvmlDeviceGetMemoryInfo, (Device, Memory*))                 \
  FUNCTION(get_clock, nvmlDeviceGetClockInfo, (Device, Clock, unsigned*))          \
  FUNCTION(get_temperature, nvmlDeviceGetTemperature, (Device, Sensor, unsigned*)) \
  FUNCTION(get_power_limit, nvmlDeviceGetEnforcedPowerLimit, (Device, unsigned*))  \
  FUNCTION(get_mig_mode, nvmlDeviceGetMigMode, (Device, unsigned*, unsigned*))

const Library& library();  // loaded on first use

template <class Signature>
struct Function;

// A library or a function that is absent is an error like any other.
template <class... Parameters>
struct Function<Status(Parameters...)> {
  const char* name;

  Status operator()(Parameters... arguments) const {
    if (library().handle == nullptr) return Status::library_not_found;
    const auto function = library().function<Status(Parameters...)>(name);
    return function == nullptr ? Status::function_not_found : function(arguments...);
  }
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are a name and a list of types
#define SHAKEDOWN_DEFINE_FUNCTION(name, symbol, parameters) inline constexpr Function<Status parameters> name{#symbol};
SHAKEDOWN_NVML_FUNCTIONS(SHAKEDOWN_DEFINE_FUNCTION)
#undef SHAKEDOWN_DEFINE_FUNCTION

}  // namespace shakedown::nvml
