// The end of the program: the work that is still queued runs, and any finding becomes the exit status.
#pragma once

namespace shakedown::sim::runtime {

// From then on the program's own variables are gone, so queued work must not touch them.
bool program_has_ended();

}  // namespace shakedown::sim::runtime
