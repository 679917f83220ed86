#include "engine/control.hpp"
#include "engine/handlers.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {
namespace {

// What __syncthreads_count, __syncthreads_and and __syncthreads_or need.
struct Votes {
  unsigned threads = 0, in_favour = 0;
};

void release(Path& path, Votes votes) {
  const Instruction& instruction = *path.next++;
  path.state = Path::ready;
  const std::uint32_t action = instruction.mode & BarrierMode::action;
  if (action == BarrierMode::wait) return;
  const unsigned result = action == BarrierMode::all ? unsigned{votes.in_favour == votes.threads} : votes.in_favour;
  for (const unsigned lane : Each(path.lanes)) path.frame->put(instruction.result, lane, result);
  path.frame->mark(instruction.result, path.lanes);
}

void complete_if_due(Block& block, Barrier& barrier) {
  const bool is_due = barrier.expected_threads == 0
                          ? (block.live_warps & ~barrier.arrived_warps) == 0
                          : lane_count(barrier.arrived_warps) * warp_size >= barrier.expected_threads;
  if (!is_due || barrier.arrived_warps == 0) return;

  Votes votes;
  LaneMask waiting_warps = 0;
  for (const unsigned warp : Each(barrier.arrived_warps)) {
    for (const Path& path : block.warps[warp].paths) {
      if (!block.waits_at(path, barrier)) continue;
      waiting_warps |= only(warp);
      votes.threads += lane_count(path.lanes);
      votes.in_favour += lane_count(path.frame->predicate(path.next->sources[2]) & path.lanes);
    }
  }
  announce(*block.grid, &Observer::barrier_completed, block, barrier, waiting_warps);
  for (const unsigned warp : Each(barrier.arrived_warps)) {
    for (Path& path : block.warps[warp].paths) {
      if (block.waits_at(path, barrier)) release(path, votes);
    }
    barrier.arrived[warp] = 0;
  }
  barrier.arrived_warps = 0;
}

}  // namespace

void arrive_at_barrier(const Step& step) {
  const Instruction& instruction = step.instruction;
  Warp& warp = step.warp;
  const bool waits = (instruction.mode & BarrierMode::action) != BarrierMode::arrive;
  const Path path{&instruction, &step.frame, step.lanes, Path::at_barrier};
  require_set(step, instruction.sources[2], Use::condition);
  Barrier& barrier = warp.block->barriers[path.barrier()];
  barrier.expected_threads = static_cast<unsigned>(step.frame.get(instruction.sources[1], first_lane(step.lanes)));
  barrier.arrived[warp.number] |= step.lanes;
  warp.block->used_barriers |= only(path.barrier());
  warp.paths.push_back(waits ? path : Path{&instruction + 1, &step.frame, step.lanes});
  if ((warp.live & ~barrier.arrived[warp.number]) != 0) return;
  barrier.arrived_warps |= only(warp.number);
  complete_if_due(*warp.block, barrier);
}

void complete_barriers(Block& block) {
  for (const unsigned number : Each(block.used_barriers)) {
    Barrier& barrier = block.barriers[number];
    for (const unsigned warp : Each(block.live_warps & ~barrier.arrived_warps)) {
      if ((block.warps[warp].live & ~barrier.arrived[warp]) == 0) barrier.arrived_warps |= only(warp);
    }
    complete_if_due(block, barrier);
  }
}

}  // namespace shakedown::sim
