// Gets the first look at segmentation faults, without taking them from the program's own signal handler.
#pragma once

#include <cstdint>

namespace shakedown::inject {

class SegfaultListener {
 public:
  // This runs in a signal handler, so it must take no lock and allocate nothing, and so use no thread-local variable.
  // If it returns true, the instruction is tried again. If not, the signal goes where it would have gone.
  virtual bool on_segfault(std::uintptr_t address) noexcept = 0;

 protected:
  ~SegfaultListener() = default;
};

void set_segfault_listener(SegfaultListener* listener);  // or null, for none

// Puts our signal handler in front of the program's, unless it is there already. One thread at a time may call this.
void install_segfault_handler();

}  // namespace shakedown::inject
