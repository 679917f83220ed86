// On Hopper the TMA fetches whole tiles, and wgmma multiplies them where they lie. The threads only keep both busy.
//   wgmma        a block loads a pair of tiles, waits, and multiplies them
//   producer     one warp loads ahead into a ring of stages, while two warpgroups multiply
//   persistent   each SM keeps one block, which loads for its next tile of C while it stores the last
//   bands        the tiles of C that are in work together form a square, so that their inputs stay in the L2 cache
//   TMA stores   the TMA writes C, while the warpgroups go on
//   clusters     two blocks need the same tile of B, so each loads half of it for both
#include <shakedown/driver_calls.hpp>
#include <shakedown/half_matrices.hpp>
#include <shakedown/sample.hpp>

#include "hopper_instructions.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption rows{"rows", "of A and C", /*quick*/ 301, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption columns{"columns", "of B and C", /*quick*/ 403, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption depth{"depth", "columns of A, and rows of B", /*quick*/ 597, /*bench*/ 4096, sd::largest_side};
const auto sample = sd::Sample("Multiply FP16 matrices with Hopper's wgmma and tensor memory accelerator")
                        .needs(sd::exact_compute_capability(9, 0))
                        .needs(sd::Capability::tensor_maps)
                        .needs(sd::Capability::cluster_launch)
                        .otherwise("tensorCoreMatmul")
                        .option(rows, sd::Scale::with_sms)
                        .option(columns, sd::Scale::with_sms)
                        .option(depth, sd::Scale::with_sms)
                        .workload(2);

// A block computes a tile of C. Each of its two warpgroups has 64 rows of that, and so each warp has 16.
constexpr unsigned tile_rows = 128, tile_columns = 256, tile_depth = 64;
constexpr unsigned consumer_warps = 8, consumer_threads = 32 * consumer_warps;

// The inputs of one step along the depth. A swizzled box is 128 bytes wide, so the tile of B takes four boxes.
struct __align__(1024) Stage {
  half a[tile_rows][tile_depth];
  half b[4][tile_depth][tile_columns / 4];
};

struct Job {
  CUtensorMap a_map, b_map, c_map;
  float* c;
  unsigned rows, columns, steps;
  unsigned band_height;  // in tiles
};

struct Corner {
  unsigned top, left;
};

__device__ unsigned lane() { return threadIdx.x % 32; }
// The shuffle shows the compiler that all lanes agree, so that it keeps what follows from this in uniform registers.
__device__ unsigned warp() { return __shfl_sync(~0U, threadIdx.x / 32, 0); }

// For one thread. The TMA reads zeros beyond the edges of a matrix, so no size needs to be a multiple of the tile's.
template <unsigned cluster_size>
__device__ void start_loads(Stage& stage, const Job& job, Corner tile, unsigned step, Barrier& full) {
  full.arrive_and_expect(sizeof(Stage));
  start_load(stage.a, job.a_map, step * tile_depth, tile.top, full);
  for (unsigned i = 0; i < 4; i += cluster_size) {
    const unsigned box = i + blockIdx.x % cluster_size, left = tile.left + box * (tile_columns / 4);
    if constexpr (cluster_size == 1) start_load(stage.b[box], job.b_map, left, step * tile_depth, full);
    if constexpr (cluster_size == 2) start_multicast(stage.b[box], job.b_map, left, step * tile_depth, full);
  }
}

// For a warpgroup. The first product of a tile replaces the sums, so they need no clearing.
__device__ void start_products(Sums& sums, const Stage& stage, unsigned warpgroup, unsigned step) {
  const std::uint64_t a = describe(stage.a[size_t{64} * warpgroup]), b = describe(stage.b, sizeof stage.b[0]);
  begin_batch();
#pragma unroll
  for (size_t k = 0; k < tile_depth; k += 16) {  // a descriptor counts in units of 16 bytes
    start_multiply(sums, a + k * sizeof(half) / 16, b + k * sizeof stage.b[0][0] / 16, /*add*/ step > 0 || k > 0);
  }
  end_batch();
}

// For a warp, which writes its 16 rows of the tile.
__device__ void store_from_registers(const Sums& sums, const Job& job, Corner tile) {
  const size_t upper = tile.top + 16 * warp() + lane() / 4, lower = upper + 8;
#pragma unroll
  for (unsigned i = 0; i < tile_columns / 8; ++i) {
    const unsigned column = tile.left + 8 * i + lane() % 4 * 2;
    if (column >= job.columns) break;
    if (upper < job.rows) *reinterpret_cast<float2*>(job.c + upper * job.columns + column) = {sums[i].x, sums[i].y};
    if (lower < job.rows) *reinterpret_cast<float2*>(job.c + lower * job.columns + column) = {sums[i].z, sums[i].w};
  }
}

// A box of C on its way out: 16 rows of 32 floats, in pieces of 16 bytes.
struct __align__(1024) OutBox {
  float2 pieces[16][8][2];

  // The TMA's 128-byte swizzle, which spreads a column of pieces over all banks.
  __device__ float2& pair_at(unsigned row, unsigned column) {
    return pieces[row][column / 4 ^ row % 8][column / 2 % 2];
  }
};

// The same through shared memory. The warp fills one of its two boxes while the TMA reads the other.
__device__ void store_by_tma(const Sums& sums, const Job& job, Corner tile, OutBox (&boxes)[2]) {
  const unsigned top = tile.top + 16 * warp();
#pragma unroll
  for (unsigned left = 0; left < tile_columns; left += 32) {
    OutBox& box = boxes[left / 32 % 2];
    if (lane() == 0) wait_for_stores<1>();
    __syncwarp();
    for (unsigned column = 0; column < 32; column += 8) {
      const float4 four = sums[(left + column) / 8];
      box.pair_at(lane() / 4, column + lane() % 4 * 2) = {four.x, four.y};
      box.pair_at(lane() / 4 + 8, column + lane() % 4 * 2) = {four.z, four.w};
    }
    fence_for_tma();
    __syncwarp();
    if (lane() == 0) start_store(&box, job.c_map, tile.left + left, top);
  }
}

constexpr unsigned stages = 4;

struct Shared {
  Stage ring[stages];
  OutBox out[consumer_warps][2];
  Barrier full[stages];   // the stage's tiles have arrived
  Barrier empty[stages];  // every warp that reads them has finished

  __device__ void init_barriers(unsigned readers) {
    for (unsigned i = 0; i < stages; ++i) {
      full[i].init(1);
      empty[i].init(readers);
    }
    fence_for_tma();
  }
};
extern __shared__ Shared block_memory[];  // its size is given at the launch

// The tiles of C, in the order in which they are taken: band by band, and in a band column by column. A cluster takes
// as many tiles at once as it has blocks, one below the other.
template <unsigned cluster_size>
struct TileOrder {
  unsigned down, across, band_height;

  __host__ __device__ explicit TileOrder(const Job& job)
      : down((job.rows - 1) / (tile_rows * cluster_size) + 1),
        across((job.columns - 1) / tile_columns + 1),
        band_height(job.band_height / cluster_size) {}

  __host__ __device__ unsigned count() const { return down * across * cluster_size; }

  __device__ Corner corner(unsigned tile) const {
    const unsigned index = tile / cluster_size, in_band = index % (band_height * across);
    const unsigned band_top = index / (band_height * across) * band_height, height = min(band_height, down - band_top);
    const unsigned row = (band_top + in_band % height) * cluster_size + tile % cluster_size;
    return {row * tile_rows, in_band / height * tile_columns};
  }
};

// The hardware reads a map by its address, so __grid_constant__ keeps the compiler from making a copy for each thread.
__global__ void __launch_bounds__(consumer_threads) one_stage(const __grid_constant__ Job job) {
  Shared& shared = block_memory[0];
  const Corner tile = TileOrder<1>(job).corner(blockIdx.x);
  const unsigned warpgroup = warp() / 4;
  if (threadIdx.x == 0) shared.init_barriers(consumer_warps);

  Sums sums = {};
  for (unsigned step = 0; step < job.steps; ++step) {
    __syncthreads();  // the barriers are set up, and no warp still reads the stage
    if (threadIdx.x == 0) start_loads<1>(shared.ring[0], job, tile, step, shared.full[0]);
    shared.full[0].wait(step);
    start_products(sums, shared.ring[0], warpgroup, step);
    wait_for_batches<0>(sums);
  }
  store_from_registers(sums, job, tile);
}

// Both sides count the steps that the block has taken, over all its tiles. Step n uses stage n % stages, and phase
// n / stages of that stage's two barriers.
template <unsigned cluster_size>
__device__ void produce(Shared& shared, const Job& job) {
  const TileOrder<cluster_size> order(job);
  unsigned n = 0;
  for (unsigned tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
    const Corner corner = order.corner(tile);
    for (unsigned step = 0; step < job.steps; ++step, ++n) {
      if (n >= stages) shared.empty[n % stages].wait(n / stages - 1);
      start_loads<cluster_size>(shared.ring[n % stages], job, corner, step, shared.full[n % stages]);
    }
  }
}

template <bool tma_stores, unsigned cluster_size>
__device__ void consume(Shared& shared, const Job& job) {
  const TileOrder<cluster_size> order(job);
  const unsigned warpgroup = warp() / 4;
  // Every producer in the cluster writes to this block's stages, so each must hear that one is free.
  const auto release = [&](unsigned n) {
    if (lane() < cluster_size) shared.empty[n % stages].arrive_in_block(lane());
  };

  Sums sums = {};
  unsigned n = 0;
  for (unsigned tile = blockIdx.x; tile < order.count(); tile += gridDim.x) {
    const Corner corner = order.corner(tile);
#pragma unroll 1
    for (unsigned step = 0; step < job.steps; ++step, ++n) {
      shared.full[n % stages].wait(n / stages);
      start_products(sums, shared.ring[n % stages], warpgroup, step);
      wait_for_batches<1>(sums);  // this step's batch keeps the tensor cores busy, and the one before it is done
      if (step > 0) release(n - 1);
    }
    wait_for_batches<0>(sums);
    release(n - 1);
    if constexpr (tma_stores) store_by_tma(sums, job, corner, shared.out[warp()]);
    if constexpr (!tma_stores) store_from_registers(sums, job, corner);
  }
  wait_for_stores<0>();  // shared memory ends with its block
}

template <bool tma_stores, unsigned cluster_size>
__global__ void __launch_bounds__(consumer_threads + 32) specialized(const __grid_constant__ Job job) {
  Shared& shared = block_memory[0];
  if (threadIdx.x == 0) shared.init_barriers(consumer_warps * cluster_size);
  sync_cluster();
  if (warp() < consumer_warps) {
    consume<tma_stores, cluster_size>(shared, job);
  } else if (lane() == 0) {
    produce<cluster_size>(shared, job);
  }
  sync_cluster();  // no block may end while another can still arrive at its barriers
}

enum class Grid { block_for_each_tile, persistent };

template <unsigned cluster_size>
sd::Work launcher(void (*kernel)(Job), unsigned threads, Grid grid, Job job, unsigned band_height) {
  job.band_height = band_height;
  CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {cluster_size, 1, 1};
  cudaLaunchConfig_t config{TileOrder<cluster_size>(job).count(), threads, sizeof(Shared), nullptr, &cluster, 1};
  if (grid == Grid::persistent) {
    int clusters_that_fit = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveClusters(&clusters_that_fit, kernel, &config));
    config.gridDim.x = std::min(config.gridDim.x, clusters_that_fit * cluster_size);
  }
  return [=]() mutable {
    config.attrs = &cluster;  // the lambda's own copy
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, job));
  };
}

// A tensor map for boxes that are 128 bytes wide, and swizzled as wgmma reads them.
template <class T>
CUtensorMap map_of(T* matrix, size_t height, size_t width, unsigned box_height) {
  const auto type = std::is_same_v<T, half> ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  const cuuint64_t sizes[] = {width, height}, pitch_bytes = width * sizeof(T);
  const cuuint32_t box[] = {128 / sizeof(T), box_height}, every_element[] = {1, 1};
  CUtensorMap map;
  CUDA_CHECK(cuTensorMapEncodeTiled(&map, type, /*rank*/ 2, matrix, sizes, &pitch_bytes, box, every_element,
                                    CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                    CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

void lesson(sd::Run& run) {
  const sd::Shape given{run.value(rows), run.value(columns), run.value(depth)};
  const sd::HalfMatrices matrices(given, /*unit*/ {1, 8, 8});  // the TMA needs rows a multiple of 16 bytes apart
  const sd::Shape shape = matrices.shape();
  Job job{};
  job.a_map = map_of(matrices.a(), shape.rows, shape.depth, tile_rows);
  job.b_map = map_of(matrices.b(), shape.depth, shape.columns, tile_depth);
  job.c_map = map_of(matrices.c(), shape.rows, shape.columns, 16);
  job.c = matrices.c();
  job.rows = shape.rows;
  job.columns = shape.columns;
  job.steps = sd::divide_rounding_up(shape.depth, tile_depth);

  constexpr unsigned threads = consumer_threads + 32, row_by_row = 1, bands = 16;
  sd::Benchmark benchmark(run, given.flops());
  benchmark.version("wgmma", launcher<1>(one_stage, consumer_threads, Grid::block_for_each_tile, job, row_by_row))
      .version("producer", launcher<1>(specialized<false, 1>, threads, Grid::block_for_each_tile, job, row_by_row))
      .version("persistent", launcher<1>(specialized<false, 1>, threads, Grid::persistent, job, row_by_row))
      .version("bands", launcher<1>(specialized<false, 1>, threads, Grid::persistent, job, bands))
      .version("TMA stores", launcher<1>(specialized<true, 1>, threads, Grid::persistent, job, bands))
      .version("clusters", launcher<2>(specialized<true, 2>, threads, Grid::persistent, job, bands));
  matrices.check_and_time(run, benchmark);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
