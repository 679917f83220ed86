// The description of a machine.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <shakedown/capability.hpp>

#include "machine/board_info.hpp"

namespace shakedown {

using CapabilityAnswers = std::vector<std::pair<std::string, Answer>>;  // by capability

struct Machine {
  std::string host;
  std::string architecture;
  BoardInfo platform;
  std::vector<DeviceFacts> devices;
  std::string gpu_problem;       // why there are no devices
  bool driver_is_stuck = false;  // it hung or crashed when it was asked
  std::string emulating;         // a board's name
  std::vector<std::string> emulation_notes;
  std::vector<CapabilityAnswers>
      saved_capabilities;  // of a report that was read: what its writer found, for each device

  CapabilityAnswers capabilities(std::size_t device) const;
};

std::string gpu_text(const DeviceFacts& gpu);  // plain text, which its user must escape

}  // namespace shakedown
