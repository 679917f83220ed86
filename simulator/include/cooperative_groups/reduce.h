// Reductions over a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "scan.h"

#ifdef __CUDA__
namespace cooperative_groups {

template <class T, class Operation>
SHAKEDOWN_DEVICE T reduce(const coalesced_group& group, T value, Operation&& operation) {
  return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

template <unsigned threads, class T, class Operation>
SHAKEDOWN_DEVICE T reduce(const detail::LaneTile<threads>& tile, T value, Operation&& operation) {
#pragma unroll
  for (unsigned bit = threads / 2; bit > 0; bit /= 2) value = operation(value, tile.shfl_xor(value, bit));
  return value;
}

template <unsigned threads, class T, class Operation>
SHAKEDOWN_DEVICE T reduce(const detail::WarpTile<threads>& tile, T value, Operation&& operation) {
  return tile.fold_warps(reduce(detail::LaneTile<32>(), value, operation), 0, 0, threads / 32 - 1, operation);
}

}  // namespace cooperative_groups
#endif
