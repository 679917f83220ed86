// Where each state space lies among the generic addresses.
//
// Global and constant addresses are the process's own. The other spaces have windows that no real address is in. Each
// shared variable, and each call's local memory, lies in the middle of a wide slot of its own. So an address tells
// which one it was computed from, even when it is out of bounds.
#pragma once

#include "engine/allocation.hpp"
#include "ptx/syntax.hpp"

namespace shakedown::sim {

using ptx::Space;

constexpr unsigned window_shift = 48;
constexpr Address shared_window = Address{0x5348} << window_shift;
constexpr Address local_window = Address{0x4c4f} << window_shift;
constexpr Address param_window = Address{0x5041} << window_shift;
constexpr Address function_window = Address{0x464e} << window_shift;

constexpr Address window_of(Space space) {
  switch (space) {
    case Space::shared: return shared_window;
    case Space::local: return local_window;
    case Space::param: return param_window;
    default: return 0;
  }
}

constexpr Space space_of(Address generic) {
  const Address window = generic >> window_shift << window_shift;
  for (const Space space : {Space::shared, Space::local, Space::param}) {
    if (window == window_of(space)) return space;
  }
  return Space::global;
}

// Shared addresses fit in 31 bits, since kernels keep them in 32-bit registers. Slot 0 is dynamic shared memory.
constexpr unsigned shared_slot_shift = 19;
constexpr unsigned shared_slots = 1U << (31 - shared_slot_shift);
constexpr Address shared_address(Address slot) { return (2 * slot + 1) << (shared_slot_shift - 1); }

// A call at depth d has its variables in slot 2d, and the parameters that it takes and passes in slot 2d + 1.
constexpr unsigned local_slot_shift = 21;
constexpr unsigned deepest_call = 1000;
constexpr Address local_address(Address slot) { return (2 * slot + 1) << (local_slot_shift - 1); }
constexpr Address depth_offset(Address depth) { return 2 * depth << local_slot_shift; }

}  // namespace shakedown::sim
