// Cooperative groups.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "check.cuh"

namespace cg = cooperative_groups;

// What every kind of tile and coalesced group can do.
template <class Group>
__device__ void check_collectives(Tally* tally, const Group& group) {
  const unsigned rank = group.thread_rank(), size = group.size();
  CHECK(group.shfl(make_uint3(rank, 1, rank + 2), size - 2).z == size);
  CHECK(group.any(rank == 1) && !group.all(rank != 1));
  CHECK(cg::reduce(group, rank, cg::plus<unsigned>()) == size * (size - 1) / 2);
  CHECK(cg::reduce(group, 1.0 * rank, cg::greater<double>()) == size - 1);
  CHECK(cg::inclusive_scan(group, rank) == rank * (rank + 1) / 2);
  CHECK(cg::exclusive_scan(group, 2U) == 2 * rank);
}

// The threads of a group of any kind pass a value to their neighbours.
__device__ void check_sync(Tally* tally, const cg::thread_group& group, unsigned* slots) {
  slots[group.thread_rank()] = group.thread_rank();
  group.sync();
  CHECK(slots[group.thread_rank() ^ 1] == (group.thread_rank() ^ 1));
  cg::sync(group);
}

__global__ void groups(Tally* tally) {
  __shared__ unsigned slots[128];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned t = block.thread_rank();
  CHECK(t == threadIdx.y * 16 + threadIdx.x && block.size() == 128 && block.group_index().x == blockIdx.x);
  check_sync(tally, block, slots);

  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto eight = cg::tiled_partition<8>(warp);
  CHECK(eight.meta_group_rank() == t % 32 / 8 && eight.meta_group_size() == 4 && warp.meta_group_rank() == t / 32);
  CHECK(eight.ballot(t % 2) == 0xaa && eight.shfl_down(t, 6) == (t % 8 < 2 ? t + 6 : t));
  check_collectives(tally, eight);
  check_sync(tally, cg::tiled_partition(block, 4), slots + (t - t % 4));
  block.sync();

  const auto two_warps = cg::tiled_partition<64>(block);
  check_collectives(tally, two_warps);
  check_sync(tally, two_warps, slots + (t - t % 64));

  const cg::coalesced_group third = cg::labeled_partition(warp, t % 32 % 3);
  CHECK(third.thread_rank() == t % 32 / 3 && third.meta_group_rank() == t % 32 % 3 && third.meta_group_size() == 3);
  CHECK(third.ballot(third.thread_rank() == 4) == 16);
  CHECK(cg::tiled_partition(third, 8).size() == (third.thread_rank() < 8 ? 8 : third.size() - 8));
  check_collectives(tally, third);
  CHECK(cg::binary_partition(warp, t % 4 == 0).size() == (t % 4 == 0 ? 8 : 24));
  if (t % 2 == 0) CHECK(cg::reduce(cg::coalesced_threads(), t % 2 + 1, cg::less<unsigned>()) == 1);
}

void check_groups(Tally* tally) { groups<<<2, dim3(16, 8)>>>(tally); }

__global__ void rotate(Tally* tally, unsigned* slots) {
  const cg::grid_group grid = cg::this_grid();
  unsigned value = grid.thread_rank();
  for (int round = 0; round < 3; ++round) {
    slots[grid.thread_rank()] = value;
    grid.sync();
    value = slots[(grid.thread_rank() + 50) % grid.size()];
    grid.sync();
  }
  CHECK(grid.is_valid() && value == (grid.thread_rank() + 150) % grid.size());
}

void check_grid(Tally* tally, bool cooperative) {
  unsigned* slots = zeroed<unsigned>(size_t{6} * 64);
  void* arguments[] = {&tally, &slots};
  if (cooperative) {
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotate), dim3(3, 2), 64, arguments);
  } else {
    rotate<<<dim3(3, 2), 64>>>(tally, slots);
  }
}
