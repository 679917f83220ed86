// The machine's facts, read in a child: the runner's own process never starts CUDA, so a hung driver can't hang it.
#pragma once

#include <optional>

#include <shakedown/driver.hpp>
#include <shakedown/result.hpp>

#include "machine/machine.hpp"
#include "process/children.hpp"

namespace shakedown {

struct Survey {
  Machine machine;
  DriverReading driver;
  std::optional<Result> failure;  // the driver hung, or crashed the child
};

Survey survey_machine(Children& children, double timeout_seconds);  // as it really is
// Its two halves, for those who run other children beside it.
Command survey_command(double timeout_seconds);
Survey read_survey(const Outcome& outcome);

// Turns that into the machine that programs see under emulation.
void emulate(const DeviceFacts& board, Machine& machine);

}  // namespace shakedown
