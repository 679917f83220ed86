// Which accesses of a running kernel happen before which: through barriers, __syncwarp, and handovers.
//
// A handover is a fence and then an atomic write, which another thread then reads with an atomic read. The reader needs
// no fence of its own here, since so much sound code leaves it out. What one lane acquires, its whole warp knows.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "checks/shadow.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {

class ThreadOrder {
 public:
  struct Flag;
  // The first `releases` of those made through a flag, as a thread of `block` read them.
  struct Acquired {
    const Flag* flag;
    std::size_t releases;
    std::uint32_t block;
  };
  using Knowledge = std::shared_ptr<const std::vector<Acquired>>;

  // The accesses that came before a fence.
  struct Fence {
    std::uint32_t block;
    unsigned warp;
    LaneMask lanes;
    Time time;
    Scope scope;
    PerLane<Time> warps_until, lanes_until;
    Knowledge knowledge;
  };
  using Fences = std::vector<std::shared_ptr<const Fence>>;

  struct Flag {
    Fences releases;
    std::unordered_map<std::uint32_t, std::vector<std::size_t>> by_block;
  };

  // A time "until" which another's accesses are known to have happened.
  struct WarpState {
    PerLane<Time> warps_until{};  // through barriers that only some warps use
    Time whole_warp_until = 0;
    std::vector<PerLane<Time>> lanes_until;  // for each lane, once the warp has synchronized in parts
    Fences fences;
    Knowledge knowledge;
  };

  struct BlockState {
    std::uint32_t serial = 0;
    Time now = 0, barrier_time = 0;
    std::vector<WarpState> warps;
    Fences fences_before_barrier;  // Any thread that has passed the barrier may publish these.
  };

  void start_grid() { flags_.clear(); }
  void start_block(const Block& block, std::uint32_t serial);
  BlockState& state_of(const Block& block) { return seats_[block.seat]; }

  void pass_barrier(const Block& block, const Barrier& barrier, LaneMask waiting_warps);
  void synchronize(const Warp& warp, LaneMask lanes);
  void fence(const Warp& warp, LaneMask lanes, Scope scope);
  // For an atomic access.
  void acquire(const Access& access);
  void release(const Access& access);

  // Whether a barrier or __syncwarp lies between another thread of the same block and this one.
  static bool is_synchronized(const BlockState& block, unsigned thread, const Stamp& stamp);
  static bool is_handed_over(const WarpState& warp, const Stamp& stamp);

 private:
  std::pair<std::uint32_t, Address> flag_key(const Access& access, unsigned lane);

  std::vector<BlockState> seats_;
  std::map<std::pair<std::uint32_t, Address>, Flag> flags_;
};

}  // namespace shakedown::sim
