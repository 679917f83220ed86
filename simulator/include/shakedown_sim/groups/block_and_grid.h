// The groups that a launch makes, and thread_group, which stands for a group of any kind.
#pragma once

#include "../../cuda_runtime.h"

namespace cooperative_groups {
namespace detail {

SHAKEDOWN_DEVICE unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
SHAKEDOWN_DEVICE unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
SHAKEDOWN_DEVICE unsigned long long blocks_in_grid() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
SHAKEDOWN_DEVICE unsigned long long block_in_grid() {
  return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// Zeroed global memory that only a cooperative launch has. It counts the blocks' arrivals at all barriers so far.
SHAKEDOWN_DEVICE unsigned long long* grid_arrivals() {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1;" : "=r"(high));
  asm("mov.u32 %0, %%envreg2;" : "=r"(low));
  return reinterpret_cast<unsigned long long*>(static_cast<size_t>(high) << 32 | low);
}

// One thread arrives for its block. It gets the count at which the last block will have arrived.
SHAKEDOWN_DEVICE unsigned long long arrive_at_grid_barrier() {
  __syncthreads();
  if (rank_in_block() != 0) return 0;
  __shakedown::require(grid_arrivals() != nullptr, "a grid's barrier needs a launch by cudaLaunchCooperativeKernel");
  __threadfence();
  return (atomicAdd(grid_arrivals(), 1ULL) / blocks_in_grid() + 1) * blocks_in_grid();
}

SHAKEDOWN_DEVICE void wait_at_grid_barrier(unsigned long long complete) {
  if (rank_in_block() == 0) {
    while (*static_cast<volatile unsigned long long*>(grid_arrivals()) < complete) {
    }
    __threadfence();
  }
  __syncthreads();
}

// Tiles of several warps meet at the barriers that __syncthreads leaves free.
SHAKEDOWN_DEVICE void sync_warps(unsigned threads) {
  const unsigned barrier = 1 + rank_in_block() / threads;
  __shakedown::require(barrier < 16, "more than 15 tiles of several warps in one block are not simulated");
  __barrier_sync_count(barrier, threads);
}

}  // namespace detail

class thread_group {
 public:
  SHAKEDOWN_DEVICE unsigned long long size() const { return size_; }
  SHAKEDOWN_DEVICE unsigned long long num_threads() const { return size_; }
  SHAKEDOWN_DEVICE unsigned long long thread_rank() const { return rank_; }

  SHAKEDOWN_DEVICE void sync() const {
    switch (kind_) {
      case Kind::lanes: __syncwarp(mask_); break;
      case Kind::warps: detail::sync_warps(size_); break;
      case Kind::block: __syncthreads(); break;
      case Kind::grid: detail::wait_at_grid_barrier(detail::arrive_at_grid_barrier()); break;
    }
  }

 protected:
  enum class Kind { lanes, warps, block, grid };

  SHAKEDOWN_DEVICE thread_group(Kind kind, unsigned long long size, unsigned long long rank, unsigned mask = ~0U)
      : kind_(kind), mask_(mask), size_(size), rank_(rank) {}

  Kind kind_;
  unsigned mask_;  // the lanes of this thread's warp that are in the group
  unsigned long long size_, rank_;

  friend class coalesced_group;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  SHAKEDOWN_DEVICE thread_block() : thread_group(Kind::block, size(), thread_rank()) {}

  static SHAKEDOWN_DEVICE void sync() { __syncthreads(); }
  static SHAKEDOWN_DEVICE arrival_token barrier_arrive() { return {}; }
  static SHAKEDOWN_DEVICE void barrier_wait(arrival_token&&) { __syncthreads(); }
  static SHAKEDOWN_DEVICE unsigned size() { return detail::threads_in_block(); }
  static SHAKEDOWN_DEVICE unsigned num_threads() { return size(); }
  static SHAKEDOWN_DEVICE unsigned thread_rank() { return detail::rank_in_block(); }
  static SHAKEDOWN_DEVICE dim3 group_index() { return blockIdx; }
  static SHAKEDOWN_DEVICE dim3 thread_index() { return threadIdx; }
  static SHAKEDOWN_DEVICE dim3 dim_threads() { return blockDim; }
  static SHAKEDOWN_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  using arrival_token = unsigned long long;

  SHAKEDOWN_DEVICE grid_group() : thread_group(Kind::grid, size(), thread_rank()) {}

  static SHAKEDOWN_DEVICE bool is_valid() { return detail::grid_arrivals() != nullptr; }
  static SHAKEDOWN_DEVICE void sync() { barrier_wait(barrier_arrive()); }
  static SHAKEDOWN_DEVICE arrival_token barrier_arrive() { return detail::arrive_at_grid_barrier(); }
  static SHAKEDOWN_DEVICE void barrier_wait(arrival_token&& token) { detail::wait_at_grid_barrier(token); }
  static SHAKEDOWN_DEVICE unsigned long long size() { return num_blocks() * detail::threads_in_block(); }
  static SHAKEDOWN_DEVICE unsigned long long num_threads() { return size(); }
  static SHAKEDOWN_DEVICE unsigned long long num_blocks() { return detail::blocks_in_grid(); }
  static SHAKEDOWN_DEVICE unsigned long long block_rank() { return detail::block_in_grid(); }
  static SHAKEDOWN_DEVICE unsigned long long thread_rank() {
    return block_rank() * detail::threads_in_block() + detail::rank_in_block();
  }
  static SHAKEDOWN_DEVICE dim3 block_index() { return blockIdx; }
  static SHAKEDOWN_DEVICE dim3 dim_blocks() { return gridDim; }
  static SHAKEDOWN_DEVICE dim3 group_dim() { return gridDim; }
  static SHAKEDOWN_DEVICE dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  static SHAKEDOWN_DEVICE dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
};

// GPUs before compute capability 8.0 need this memory for tiles of several warps.
template <unsigned max_block_size = 1024>
struct block_tile_memory {};

SHAKEDOWN_DEVICE thread_block this_thread_block() { return {}; }

template <unsigned max_block_size>
SHAKEDOWN_DEVICE thread_block this_thread_block(block_tile_memory<max_block_size>&) {
  return {};
}

SHAKEDOWN_DEVICE grid_group this_grid() { return {}; }

}  // namespace cooperative_groups
