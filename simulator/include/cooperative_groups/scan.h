// Prefix sums, and other scans, over a tile or a coalesced group.
#pragma once

#include <type_traits>

#include "../cooperative_groups.h"

#ifdef __CUDA__
#include "../shakedown_sim/groups/operations.h"

namespace cooperative_groups {

template <class Group, class T, class Operation = plus<T>>
SHAKEDOWN_DEVICE T inclusive_scan(const Group& group, T value, Operation&& operation = {}) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(earlier, value);
  }
  return value;
}

// The first thread gets a value-initialized T.
template <class Group, class T, class Operation = plus<T>>
SHAKEDOWN_DEVICE T exclusive_scan(const Group& group, T value, Operation&& operation = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? T{} : earlier;
}

namespace detail {

template <unsigned threads>
using IfSeveralWarps = typename std::enable_if<(threads > 32)>::type;

// Given each warp's own scan, this folds the totals of the warps before this one. The first warp gets its own total.
template <unsigned threads, class T, class Operation>
SHAKEDOWN_DEVICE T fold_earlier_warps(const WarpTile<threads>& tile, T in_warp, Operation&& operation) {
  const unsigned warp = tile.thread_rank() / 32;
  return tile.fold_warps(in_warp, 31, 0, warp == 0 ? 0 : warp - 1, operation);
}

}  // namespace detail

template <unsigned threads, class Parent, class T, class Operation = plus<T>, class = detail::IfSeveralWarps<threads>>
SHAKEDOWN_DEVICE T inclusive_scan(const thread_block_tile<threads, Parent>& tile, T value, Operation&& operation = {}) {
  const T in_warp = inclusive_scan(tiled_partition<32>(tile), value, operation);
  const T earlier = detail::fold_earlier_warps(tile, in_warp, operation);
  return tile.thread_rank() < 32 ? in_warp : operation(earlier, in_warp);
}

template <unsigned threads, class Parent, class T, class Operation = plus<T>, class = detail::IfSeveralWarps<threads>>
SHAKEDOWN_DEVICE T exclusive_scan(const thread_block_tile<threads, Parent>& tile, T value, Operation&& operation = {}) {
  const auto warp = tiled_partition<32>(tile);
  const T in_warp = inclusive_scan(warp, value, operation);
  const T earlier_warps = detail::fold_earlier_warps(tile, in_warp, operation);
  const T earlier_lanes = warp.shfl_up(in_warp, 1);
  if (tile.thread_rank() < 32) return tile.thread_rank() == 0 ? T{} : earlier_lanes;
  return warp.thread_rank() == 0 ? earlier_warps : operation(earlier_warps, earlier_lanes);
}

}  // namespace cooperative_groups
#endif
