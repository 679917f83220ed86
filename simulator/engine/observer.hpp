// What the engine announces as it runs a kernel. It judges nothing: each check is an observer.
#pragma once

#include <string>

#include "engine/grid.hpp"

namespace shakedown::sim {

enum class AccessKind { read, write, atomic };

// One instruction's access to one region, before it happens.
struct Access {
  const Step& step;
  AccessKind kind;
  unsigned bytes;  // for each lane
  LaneMask lanes;
  const Region& region;
  const Offsets& offsets;             // from the region's start
  const std::byte* values = nullptr;  // for a write: `bytes` for each lane in turn
  bool is_repeated = false;           // the end of an asynchronous copy, whose start was announced too
};

// An access that can't happen. The region is the one that the address is in or near, if there is any.
struct BadAccess {
  enum Why { outside, misaligned, freed, unreachable, read_only };

  const Step& step;
  AccessKind kind;
  unsigned bytes;
  unsigned lane;
  Address address;
  const Region& region;
  Why why;
};

enum class Use { condition, address, store, atomic, print };
enum class Stop { trap, assertion, stack_overflow, bad_call, bad_free, lane_not_in_mask, not_simulated };

class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void grid_started(const Grid& /*grid*/) {}
  virtual void grid_ended(const Grid& /*grid*/) {}
  virtual void block_started(const Block& /*block*/) {}
  virtual void executed(const Step& /*step*/) {}      // only if the grid announces instructions
  virtual void accessed(const Access& /*access*/) {}  // global, constant or shared memory
  virtual void fenced(const Step& /*step*/, Scope /*scope*/) {}
  virtual void lanes_synchronized(const Warp& /*warp*/, LaneMask /*lanes*/) {}
  // The waiting paths are still at the barrier. Warps that only arrive are not in `waiting_warps`.
  virtual void barrier_completed(const Block& /*block*/, const Barrier& /*barrier*/, LaneMask /*waiting_warps*/) {}
  virtual void loaded_unset(const Access& /*access*/, unsigned /*lane*/) {}
  virtual void shuffled_from_absent(const Step& /*step*/, unsigned /*lane*/, unsigned /*absent_lane*/) {}

  // The kernel ends after any of these.
  virtual void bad_access(const BadAccess& /*access*/) {}
  virtual void used_unset(const Step& /*step*/, unsigned /*lane*/, Use /*use*/, std::uint32_t /*origin*/) {}
  virtual void stopped(const Step& /*step*/, unsigned /*lane*/, Stop /*stop*/, const std::string& /*detail*/) {}
  virtual void stuck(const Block& /*block*/) {}  // each of its threads waits for another
  virtual void only_polling(const Grid& /*grid*/) {}
  virtual void out_of_steps(const Grid& /*grid*/) {}
};

// Thrown to end a kernel early.
struct Halt {
  const Warp* only_warp = nullptr;  // If it names one, the block's other warps get a last turn.
};

template <class... Parameters, class... Arguments>
void announce(const Grid& grid, void (Observer::*event)(Parameters...), const Arguments&... arguments) {
  for (Observer* const observer : grid.observers) (observer->*event)(arguments...);
}

template <class... Parameters, class... Arguments>
[[noreturn]] void halt(const Grid& grid, void (Observer::*event)(Parameters...), const Arguments&... arguments) {
  announce(grid, event, arguments...);
  throw Halt();
}

[[noreturn]] inline void stop(const Step& step, unsigned lane, Stop why, const std::string& detail = "") {
  halt(step.grid(), &Observer::stopped, step, lane, why, detail);
}

// A value may be unset only because its reader came too early. The other warps' last turn shows that race.
[[noreturn]] inline void halt_at_unset(const Step& step, unsigned lane, Use use, std::uint32_t origin) {
  announce(step.grid(), &Observer::used_unset, step, lane, use, origin);
  throw Halt{&step.warp};
}

inline void require_set(const Step& step, Operand operand, Use use) {
  const Unset unset = step.frame.unset(operand);
  if ((unset.lanes & step.lanes) == 0) return;
  halt_at_unset(step, first_lane(unset.lanes & step.lanes), use, unset.origin);
}

}  // namespace shakedown::sim
