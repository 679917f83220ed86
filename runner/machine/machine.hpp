// The one description of a machine, as plain data.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <shakedown/capability.hpp>
#include <shakedown/driver.hpp>
#include <shakedown/result.hpp>

#include "machine/host_platform.hpp"
#include "machine/system.hpp"
#include "machine/telemetry.hpp"

namespace shakedown {

using CapabilityAnswers = std::map<std::string, Answer>;  // by capability

// The driver's reading is a base class so that its list of GPUs is the machine's own, and not a copy.
struct Machine : private DriverReading {
  std::string host;
  std::string architecture;
  HostPlatform platform;

  using DriverReading::devices;
  const DriverReading& driver() const { return *this; }
  DriverReading& driver() { return *this; }
  std::string gpu_problem;        // why there are no devices
  bool answered = true;           // False if the process that asks the driver hung, crashed or never started.
  std::optional<Result> failure;  // if CUDA should work here, and does not

  std::string driver_build;              // "580.95.05", or empty if it is not known
  std::vector<std::string> gpu_serials;  // `serial_of` reads it

  // Only the doctor reads these two, and a report doesn't save them.
  System system;
  Telemetry telemetry;

  std::string emulating;  // a board's name
  std::vector<std::string> emulation_notes;

  // In a report that was read, this holds what the report's writer found for each device.
  std::vector<CapabilityAnswers> saved_capabilities;

  CapabilityAnswers capabilities(std::size_t device) const;
  std::string serial_of(std::size_t device) const { return device < gpu_serials.size() ? gpu_serials[device] : ""; }
  bool is_simulated() const { return !devices.empty() && devices.front().simulated; }
  bool sees_gpu_at(const std::string& bus_address) const;
};

std::string gpu_text(const DeviceFacts& gpu);  // plain text, which its user must escape

}  // namespace shakedown
