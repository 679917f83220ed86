// Gets the first look at segmentation faults, without taking them from the program's own handler.
#pragma once

#include <cstdint>
#include <functional>

namespace shakedown {

// If `mend` returns true, the instruction is tried again. If not, the fault goes where it would have gone.
void watch_segmentation_faults(std::function<bool(std::uint64_t address)> mend);

// Goes first again, if the program has set a handler since.
void keep_watching_segmentation_faults();

}  // namespace shakedown
