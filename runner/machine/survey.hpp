// The machine's facts, read in a child: the runner's own process never starts CUDA, so a hung driver can't hang it.
#pragma once

#include <optional>

#include <shakedown/result.hpp>

#include "machine/machine.hpp"
#include "process/children.hpp"

namespace shakedown {

struct Survey {
  Machine machine;
  std::optional<Result> failure;  // the child gave no answer, as when the driver hangs or crashes it
};

Machine describe_host();  // only what can be known without the driver

Survey survey_machine(Children& children, double timeout_seconds);  // as it really is
// The same in two steps, for a caller that runs other children at the same time: the child to run, and its answer.
Command survey_command(double timeout_seconds);
Survey read_survey(const Outcome& outcome);

// Turns a real machine into the one that programs see under emulation.
void emulate(const DeviceFacts& board, Machine& machine);

}  // namespace shakedown
