// Cooperative groups: the grid, the block, its tiles, and any set of a warp's lanes. Clusters need a later GPU.
#pragma once

#include "cuda_runtime.h"

#ifdef __CUDA__
#include "shakedown_sim/groups/block_and_grid.h"
#include "shakedown_sim/groups/coalesced_group.h"
#include "shakedown_sim/groups/tiles.h"

namespace cooperative_groups {

template <class Group>
SHAKEDOWN_DEVICE void sync(const Group& group) {
  group.sync();
}

template <class Group>
SHAKEDOWN_DEVICE void synchronize(const Group& group) {
  group.sync();
}

template <class Group>
SHAKEDOWN_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}

template <class Group>
SHAKEDOWN_DEVICE auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
SHAKEDOWN_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
SHAKEDOWN_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> decltype(function(static_cast<Arguments&&>(arguments)...)) {
  decltype(function(static_cast<Arguments&&>(arguments)...)) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
#else
namespace cooperative_groups {}
#endif
