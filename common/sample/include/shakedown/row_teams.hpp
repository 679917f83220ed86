// Shares out rows of any length, for a kernel that reduces each row and then rewrites it. The threads that take one row
// are its team: part of a warp, a block, or a cluster of blocks. The softmax lesson explains this file.
#pragma once

#include <algorithm>
#include <cstddef>

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>
#include <cub/block/block_reduce.cuh>

#include <shakedown/cluster_gather.hpp>
#include <shakedown/resources.hpp>
#include <shakedown/run.hpp>
#include <shakedown/timing.hpp>

namespace shakedown {

// A row moves in packs, each a float4. A thread keeps 8 of them in registers.
constexpr unsigned packs_in_registers = 8, largest_team = 256;

// `size` counts a team's threads in one block. Only the largest team also uses shared memory, and forms clusters.
template <unsigned size>
struct Team {
  static constexpr unsigned threads = size;
  static constexpr unsigned block_threads = size <= 32 ? 128 : size;
  static constexpr unsigned blocks_on_an_sm = 1024 / block_threads;  // so that some load while others store
};

struct RowPlan {
  unsigned height, width;
  unsigned blocks;  // in a team
  unsigned piece;   // the most packs that one of those blocks takes
  unsigned kept;    // how many of them stay in its registers and shared memory; any others are read twice
};

// One thread's share of a row. The matrices must start at multiples of 16 bytes, but their rows need not.
template <class Team>
class RowShare {
 public:
  // Starts all the loads.
  __device__ RowShare(RowPlan plan, const float* matrix) : blocks_(is_largest ? plan.blocks : 1), kept_(plan.kept) {
#if __CUDA_ARCH__ >= 900
    if (blocks_ > 1) ClusterGather::start();
#endif
    const unsigned row = blockIdx.x / blocks_ * (Team::block_threads / threads) + threadIdx.x / threads;
    const unsigned width = row < plan.height ? plan.width : 0, thread = threadIdx.x % threads;
    start_ = std::size_t{row} * width;

    // The packs begin at an aligned address. The few values before and after them are the edges, one for a thread.
    constexpr unsigned alignment = threads > 32 ? 32 : 4;  // floats
    const unsigned before = min(static_cast<unsigned>(-start_ % alignment), width), packs = (width - before) / 4;
    const unsigned first_pack = min(rank() * plan.piece, packs) + thread;
    column_ = before + 4 * first_pack;
    end_ = static_cast<int>(min((rank() + 1) * plan.piece, packs) - first_pack);  // 0 or less if it has no pack
    edge_column_ = thread < before ? thread : thread + 4 * packs;
    has_edge_ = rank() == 0 && edge_column_ < width;

    in_ = reinterpret_cast<const float4*>(matrix + start_ + column_);
    for (int j = 0, i = 0; j < in_registers; ++j, i += threads) registers_[j] = i < end_ ? in_[i] : float4{};
    edge_ = has_edge_ ? matrix[start_ + edge_column_] : 0;
    if constexpr (is_largest) {
      for (int i = first_shared; i < min(end_, kept_); i += threads) __pipeline_memcpy_async(shared(i), in_ + i, 16);
      __pipeline_commit();
    }
  }

  // Calls `visit` with each of the thread's packs, as a float4, and with its edge, as a float.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
#pragma unroll
    for (int j = 0; j < in_registers; ++j) {
      if (j * threads < end_) visit(registers_[j]);
    }
    if (has_edge_) visit(edge_);
    if constexpr (is_largest) {
      __pipeline_wait_prior(0);
#pragma unroll 2
      for (int i = first_shared; i < end_; i += threads) visit(later_pack(i));
    }
  }

  // Combines a value from each of the team's threads, and gives them all the result. Combining with `identity` must
  // change nothing. Every thread of the block must call this, exactly once.
  template <class T, class Combine>
  __device__ T across_team(T value, Combine combine, [[maybe_unused]] T identity) const {
    if constexpr (threads <= 32) {
      return across_lanes<threads>(value, combine);
    } else {
      using BlockReduce = cub::BlockReduce<T, threads>;
      __shared__ typename BlockReduce::TempStorage storage;
      __shared__ T of_block;
      value = BlockReduce(storage).Reduce(value, combine);
      if (threadIdx.x == 0) of_block = value;
      __syncthreads();
      return blocks_ > 1 ? across_cluster(of_block, combine, identity) : of_block;
    }
  }

  // Writes result(value) for each of the thread's values.
  template <class Result>
  __device__ void store(float* matrix, Result result) const {
    if (has_edge_) matrix[start_ + edge_column_] = result(edge_);
    store_packs(matrix, result, [](unsigned /*pack*/) { return float4{1, 1, 1, 1}; });
  }

  // The same, times a weight for each column. A pack's weights are only as aligned as the row, so they come in
  // the widest loads that their address allows.
  template <class Result>
  __device__ void store(float* matrix, Result result, const float* weights) const {
    if (has_edge_) matrix[start_ + edge_column_] = result(edge_) * weights[edge_column_];
    const auto at = [&](unsigned i) { return weights + column_ + std::size_t{4} * i; };
    const auto load_two = [](const float* two) { return __ldg(reinterpret_cast<const float2*>(two)); };
    if (column_ % 4 == 0) {
      store_packs(matrix, result, [&](unsigned i) { return __ldg(reinterpret_cast<const float4*>(at(i))); });
    } else if (column_ % 2 == 0) {
      store_packs(matrix, result, [&](unsigned i) {
        const float2 low = load_two(at(i)), high = load_two(at(i) + 2);
        return float4{low.x, low.y, high.x, high.y};
      });
    } else {
      store_packs(matrix, result, [&](unsigned i) {
        const float2 middle = load_two(at(i) + 1);
        return float4{__ldg(at(i)), middle.x, middle.y, __ldg(at(i) + 3)};
      });
    }
  }

 private:
  static constexpr int threads = Team::threads, in_registers = packs_in_registers,
                       first_shared = in_registers * threads;
  static constexpr int batch = 4;
  static constexpr bool is_largest = Team::threads == largest_team;

  __device__ unsigned rank() const { return blockIdx.x % blocks_; }

  // Each thread reads back only what it has copied itself, so shared memory needs no barrier here.
  __device__ static float4* shared(int i) {
    extern __shared__ __align__(128) float4 shared_packs[];  // the copies are slower if they straddle its lines
    return shared_packs + (i - first_shared + threadIdx.x);
  }
  __device__ float4 later_pack(int i) const {
    if (i < kept_) return *shared(i);
    return in_[i];
  }

  template <class Result, class WeightsOf>
  __device__ void store_packs(float* matrix, Result result, WeightsOf weights_of) const {
    auto* const out = reinterpret_cast<float4*>(matrix + start_ + column_);
    const auto store_pack = [&](int i, float4 x, float4 w) {
      out[i] = {result(x.x) * w.x, result(x.y) * w.y, result(x.z) * w.z, result(x.w) * w.w};
    };
#pragma unroll
    for (int first = 0; first < in_registers; first += batch) {
      in_batch(first * threads, weights_of, [&](int i, float4 w) { store_pack(i, registers_[i / threads], w); });
    }
    if constexpr (is_largest) {
      for (int first = first_shared; first < end_; first += batch * threads) {
        in_batch(first, weights_of, [&](int i, float4 w) { store_pack(i, later_pack(i), w); });
      }
    }
  }

  // Loads the weights of several packs before it uses the first.
  template <class WeightsOf, class Use>
  __device__ void in_batch(int first, WeightsOf weights_of, Use use) const {
    float4 weights[batch];
    for (int j = 0; j < batch; ++j)
      weights[j] = first + j * threads < end_ ? weights_of(first + j * threads) : float4{1, 1, 1, 1};
#pragma unroll
    for (int j = 0; j < batch; ++j) {
      if (first + j * threads < end_) use(first + j * threads, weights[j]);
    }
  }

  template <unsigned lanes, class T, class Combine>
  __device__ static T across_lanes(T value, Combine combine) {
    namespace cg = cooperative_groups;
    return cg::reduce(cg::tiled_partition<lanes>(cg::this_thread_block()), value, combine);
  }

  template <class T, class Combine>
  __device__ T across_cluster(T value, [[maybe_unused]] Combine combine, [[maybe_unused]] T identity) const {
#if __CUDA_ARCH__ >= 900
    const T* const of_rank = ClusterGather::gather(value, rank(), blocks_);
    const unsigned other = threadIdx.x % largest_cluster;
    value = across_lanes<largest_cluster>(other < blocks_ ? of_rank[other] : identity, combine);
#endif
    return value;
  }

  unsigned blocks_;
  int kept_;
  std::size_t start_;  // of the row, in the matrix
  unsigned column_;    // of the thread's first pack
  const float4* in_;   // The thread's packs are in_[0], in_[threads] and so on,
  int end_;            // before in_[end_].
  float4 registers_[in_registers];
  unsigned edge_column_;
  bool has_edge_;
  float edge_;
};

// Plans the largest team. A block is fastest if each thread keeps about 4 packs in shared memory, beside those in its
// registers. So a row is cut into such pieces, or into smaller ones where there are too few rows to fill the GPU. The
// pieces are larger only if a cluster can't have that many blocks.
template <class Kernel>
RowPlan plan_long_rows(const Run& run, Kernel kernel, unsigned height, unsigned width) {
  using Largest = Team<largest_team>;
  constexpr unsigned in_registers = largest_team * packs_in_registers, best_piece = in_registers + 4 * largest_team;
  int most_bytes = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, run.device()));
  // What two blocks leave of an SM's shared memory is its L1 cache, which the loads need too.
  constexpr unsigned bytes_in_a_step = largest_team * sizeof(float4);
  const unsigned shared_bytes = std::min(most_bytes / 2 - 1024, 96 << 10) / bytes_in_a_step * bytes_in_a_step;
  CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes)));
  const unsigned packs = width / 4, kept = in_registers + shared_bytes / sizeof(float4);

  int most_blocks = 1;
  if (run.has(Capability::cluster_launch) && run.has(compute_capability(9, 0))) {
    const cudaLaunchConfig_t config{largest_cluster, largest_team, shared_bytes, /*stream*/ nullptr, nullptr, 0};
    CUDA_CHECK(cudaOccupancyMaxPotentialClusterSize(&most_blocks, kernel, &config));
  }
  const std::size_t to_fill_gpu = Largest::blocks_on_an_sm * multiprocessors() / height;
  const std::size_t wanted =
      std::max(divide_rounding_up(packs, best_piece), std::min(to_fill_gpu, divide_rounding_up(packs, in_registers)));
  const unsigned blocks = std::clamp<std::size_t>(wanted, 1, std::clamp<int>(most_blocks, 1, largest_cluster));
  const unsigned piece = divide_rounding_up(packs, std::size_t{8} * blocks) * 8;  // a multiple of 128 bytes
  return {height, width, blocks, piece, kept};
}

// Gives the work of launching kernel_for(Team<size>{}), with the smallest team that holds a row. The kernel gets a
// RowPlan, and then `arguments`. The sample must declare that it uses clusters and compute capability 9.0 if present.
template <unsigned size = 8, class KernelFor, class... Arguments>
Work launch_in_teams(const Run& run, unsigned height, unsigned width, KernelFor kernel_for, Arguments... arguments) {
  constexpr unsigned in_registers = size * packs_in_registers, block_threads = Team<size>::block_threads;
  const auto kernel = kernel_for(Team<size>{});
  RowPlan plan{height, width, /*blocks*/ 1, /*piece*/ width / 4, /*kept*/ in_registers};
  if constexpr (size == largest_team) {
    plan = plan_long_rows(run, kernel, height, width);
  } else if (plan.piece > plan.kept) {
    return launch_in_teams<2 * size>(run, height, width, kernel_for, arguments...);
  }
  return [=] {
    cudaLaunchAttribute cluster_size{};
    cluster_size.id = cudaLaunchAttributeClusterDimension;
    cluster_size.val.clusterDim = {plan.blocks, 1, 1};
    cudaLaunchConfig_t config{};
    config.gridDim = divide_rounding_up(height, block_threads / size) * plan.blocks;
    config.blockDim = block_threads;
    config.dynamicSmemBytes =
        (std::clamp(plan.piece, unsigned{in_registers}, plan.kept) - in_registers) * sizeof(float4);
    config.attrs = &cluster_size;
    config.numAttrs = plan.blocks > 1 ? 1 : 0;
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, plan, arguments...));
  };
}

}  // namespace shakedown
