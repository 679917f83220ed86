// A tensor core multiplies 16 x 16 fragments of FP16 values for a whole warp, and sums in floats.
// The hard part is to feed it fast enough.
//   fragments      a warp for each fragment of C, fed from global memory
//   shared tiles   a block keeps tiles in shared memory, and a warp uses each fragment four times
//   ring of 2      the next tiles arrive while these are multiplied, as in asyncSharedCopy
//   ring of 3      the block fetches two steps ahead, where the GPU has the shared memory for that
//   spread copies  the warps start those copies a few at a time, between their multiplications
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>
#include <mma.h>

#include <shakedown/half_matrices.hpp>
#include <shakedown/sample.hpp>

#include "warp_instructions.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption rows{"rows", "of A and C", /*quick*/ 301, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption columns{"columns", "of B and C", /*quick*/ 403, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption depth{"depth", "columns of A, and rows of B", /*quick*/ 277, /*bench*/ 4096, sd::largest_side};
const sd::Need asynchronous_copies = sd::compute_capability(8, 0);
const auto sample = sd::Sample("Multiply half-precision matrices on tensor cores")
                        .needs(sd::compute_capability(7, 0))
                        .uses_if_present(asynchronous_copies)
                        .otherwise("tiledMatmul")
                        .option(rows, sd::Scale::with_sms)
                        .option(columns, sd::Scale::with_sms)
                        .option(depth, sd::Scale::with_sms)
                        .workload(2);

// The kernels check no bounds: the matrices are padded with zeros, up to whole tiles.
struct Sizes {
  size_t rows, columns, depth;
};

__global__ void fragments(const half* a, const half* b, float* c, Sizes shape) {
#if __CUDA_ARCH__ >= 700  // this file is compiled for older GPUs too, where the sample is waived
  namespace wmma = nvcuda::wmma;
  const size_t top = (size_t{blockIdx.y} * blockDim.y + threadIdx.y) * 16, left = size_t{blockIdx.x} * 16;
  // A fragment is spread over the registers of a warp's 32 threads, which must all make the same calls.
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> from_a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> from_b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (size_t k = 0; k < shape.depth; k += 16) {
    wmma::load_matrix_sync(from_a, a + top * shape.depth + k, shape.depth);
    wmma::load_matrix_sync(from_b, b + k * shape.columns + left, shape.columns);
    wmma::mma_sync(sum, from_a, from_b, sum);
  }
  wmma::store_matrix_sync(c + top * shape.columns + left, sum, shape.columns, wmma::mem_row_major);
#endif
}

// A block has a tile of C, and each of its warps has 64 x 64 of that: 4 x 4 fragments.
constexpr unsigned tile_rows = 128, tile_columns = 256, tile_depth = 64;
constexpr unsigned slices = tile_depth / 16;
constexpr unsigned warps_across = tile_columns / 64;
constexpr unsigned threads = 32 * warps_across * (tile_rows / 64);

__device__ unsigned lane() { return threadIdx.x % 32; }
__device__ unsigned warp_top() { return threadIdx.x / 32 / warps_across * 64; }
__device__ unsigned warp_left() { return threadIdx.x / 32 % warps_across * 64; }

// The block copies a tile, 16 bytes at a time. Its rows have 16 bytes of padding, against bank conflicts.
template <unsigned height, unsigned padded_width>
__device__ void copy_tile(half (&tile)[height][padded_width], const half* corner, size_t pitch) {
  constexpr unsigned across = padded_width / 8 - 1;
#pragma unroll
  for (unsigned first = 0; first < height * across; first += threads) {
    const unsigned row = (first + threadIdx.x) / across, piece = (first + threadIdx.x) % across;
    reinterpret_cast<uint4*>(tile[row])[piece] = reinterpret_cast<const uint4*>(corner + row * pitch)[piece];
  }
}

__global__ void __launch_bounds__(threads) shared_tiles(const half* a, const half* b, float* c, Sizes shape) {
#if __CUDA_ARCH__ >= 700
  namespace wmma = nvcuda::wmma;
  constexpr unsigned step_depth = 32;  // the padded tiles then fit the 48 KiB that every GPU gives a block
  __shared__ __align__(32) half a_tile[tile_rows][step_depth + 8], b_tile[step_depth][tile_columns + 8];
  const size_t top = size_t{blockIdx.y} * tile_rows, left = size_t{blockIdx.x} * tile_columns;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> from_a[4];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> from_b[4];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[16];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);

  for (size_t first = 0; first < shape.depth; first += step_depth) {
    copy_tile(a_tile, a + top * shape.depth + first, shape.depth);
    copy_tile(b_tile, b + first * shape.columns + left, shape.columns);
    __syncthreads();
    for (unsigned k = 0; k < step_depth; k += 16) {
      for (unsigned i = 0; i < 4; ++i) {
        wmma::load_matrix_sync(from_a[i], &a_tile[warp_top() + 16 * i][k], step_depth + 8);
        wmma::load_matrix_sync(from_b[i], &b_tile[k][warp_left() + 16 * i], tile_columns + 8);
      }
#pragma unroll
      for (unsigned i = 0; i < 16; ++i) wmma::mma_sync(sums[i], from_a[i / 4], from_b[i % 4], sums[i]);
    }
    __syncthreads();
  }
#pragma unroll
  for (size_t i = 0; i < 16; ++i) {
    float* corner = c + (top + warp_top() + i / 4 * 16) * shape.columns + left + warp_left() + i % 4 * 16;
    wmma::store_matrix_sync(corner, sums[i], shape.columns, wmma::mem_row_major);
  }
#endif
}

// FP16 values in shared memory, in pieces of 16 bytes. Each row keeps its pieces in another order, a "swizzle". So a
// column of eight pieces is spread over all banks, with no padding.
template <unsigned height, unsigned width>
struct Tile {
  static constexpr unsigned across = width / 8, band_rows = threads / across;
  static_assert(band_rows % 8 == 0, "every band has the same swizzle");
  uint4 pieces[height][across];

  __device__ uint4* at(unsigned row, unsigned piece) { return &pieces[row][piece ^ (row % 8)]; }

  // Starts to fetch one of `parts` parts of the tile. The block copies a band of rows at a time.
  __device__ void start_fetch(const half* corner, unsigned pitch, unsigned part, unsigned parts) {
    const unsigned row = threadIdx.x / across, piece = threadIdx.x % across;
    const half* mine = corner + (row * pitch + 8 * piece);
#pragma unroll
    for (unsigned band = 0; band < height; band += band_rows) {
      if (band * parts / height != part) continue;
      __pipeline_memcpy_async(at(row, piece) + size_t{band} * across, mine + size_t{band} * pitch, 16);
    }
  }
};

struct Tiles {
  Tile<tile_rows, tile_depth> a;
  Tile<tile_depth, tile_columns> b;
};

// A warp's fragments of one slice of the tiles, 16 deep.
struct Slice {
  uint4 a[4], b[4];

  __device__ void load(Tiles& tiles, unsigned slice) {
    for (unsigned i = 0; i < 4; ++i) {
      a[i] = load_a(tiles.a.at(warp_top() + 16 * i + lane() % 16, 2 * slice + lane() / 16));
      b[i] = load_b(tiles.b.at(16 * slice + lane() % 16, warp_left() / 8 + 2 * i + lane() / 16));
    }
  }
  __device__ void add_products_to(float4 (&sums)[4][8]) const {
    for (size_t j = 0; j < 4; ++j) {  // down one column and up the next, so that one operand always stays the same
      for (size_t i = 0; i < 4; ++i) multiply_add(sums[i][2 * j], a[i], {b[j].x, b[j].y});
      for (size_t i = 4; i-- > 0;) multiply_add(sums[i][2 * j + 1], a[i], {b[j].z, b[j].w});
    }
  }
};

__device__ void store(const float4 (&sums)[4][8], float* corner, size_t pitch) {
#pragma unroll
  for (size_t i = 0; i < 4; ++i) {
    float* row = corner + (warp_top() + 16 * i + lane() / 4) * pitch + warp_left();
    for (size_t j = 0; j < 8; ++j) {
      reinterpret_cast<float2*>(row + 8 * j)[lane() % 4] = {sums[i][j].x, sums[i][j].y};
      reinterpret_cast<float2*>(row + 8 * j + 8 * pitch)[lane() % 4] = {sums[i][j].z, sums[i][j].w};
    }
  }
}

template <unsigned ring_size, unsigned parts>
__global__ void __launch_bounds__(threads) tiled(const half* a, const half* b, float* c, Sizes shape) {
  extern __shared__ __align__(128) Tiles ring[];  // its size is given at the launch
  const size_t top = size_t{blockIdx.y} * tile_rows, left = size_t{blockIdx.x} * tile_columns;
  const unsigned steps = shape.depth / tile_depth;
  const auto start_fetch = [&](unsigned step, unsigned part) {
    const size_t k =
        size_t{min(step, steps - 1)} * tile_depth;  // fetching the last tiles again is faster than a branch
    ring[step % ring_size].a.start_fetch(a + top * shape.depth + k, shape.depth, part, parts);
    ring[step % ring_size].b.start_fetch(b + k * shape.columns + left, shape.columns, part, parts);
    if (part == parts - 1) __pipeline_commit();
  };
  const auto wait_for_next_tiles = [] {
    __pipeline_wait_prior(ring_size - 2);
    __syncthreads();
  };

  float4 sums[4][8] = {};
  Slice in_registers[2];  // one is loaded while the other is multiplied
  for (unsigned step = 0; step < ring_size - 1; ++step) {
    for (unsigned part = 0; part < parts; ++part) start_fetch(step, part);
  }
  wait_for_next_tiles();
  in_registers[0].load(ring[0], 0);

  for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
    for (unsigned slice = 0; slice < slices; ++slice) {
      const unsigned next = slice + 1;
      if (next == slices) wait_for_next_tiles();
      in_registers[next % 2].load(ring[(step + next / slices) % ring_size], next % slices);
      if (slice < parts) start_fetch(step + ring_size - 1, slice);
      in_registers[slice % 2].add_products_to(sums);
    }
  }
  store(sums, c + top * shape.columns + left, shape.columns);
  __pipeline_wait_prior(0);  // the block must not end while copies still write to its shared memory
}

template <unsigned ring_size, unsigned parts = 1>
sd::Work tiled_product(const half* a, const half* b, float* c, Sizes shape) {
  constexpr int shared_bytes = ring_size * sizeof(Tiles);  // a kernel must ask for more than 48 KiB
  CUDA_CHECK(cudaFuncSetAttribute(tiled<ring_size, parts>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const dim3 blocks(shape.columns / tile_columns, shape.rows / tile_rows);
  return [=] { tiled<ring_size, parts><<<blocks, threads, shared_bytes>>>(a, b, c, shape); };
}

void lesson(sd::Run& run) {
  const sd::Shape given{run.value(rows), run.value(columns), run.value(depth)};
  const sd::HalfMatrices matrices(given, /*unit*/ {tile_rows, tile_columns, tile_depth});
  const half *a = matrices.a(), *b = matrices.b();
  float* c = matrices.c();
  const Sizes shape{matrices.shape().rows, matrices.shape().columns, matrices.shape().depth};

  const dim3 strips(shape.columns / 16, shape.rows / 64), four_warps(32, 4);
  const dim3 tiles(shape.columns / tile_columns, shape.rows / tile_rows);
  sd::Benchmark benchmark(run, given.flops());
  benchmark.version("fragments", [&] { fragments<<<strips, four_warps>>>(a, b, c, shape); });
  benchmark.version("shared tiles", [&] { shared_tiles<<<tiles, threads>>>(a, b, c, shape); });
  if (run.has(asynchronous_copies)) {
    int most_shared_bytes = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&most_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, run.device()));
    benchmark.version("ring of 2", tiled_product<2>(a, b, c, shape));
    if (3 * sizeof(Tiles) <= static_cast<size_t>(most_shared_bytes)) {
      benchmark.version("ring of 3", tiled_product<3>(a, b, c, shape));
      benchmark.version("spread copies", tiled_product<3, /*parts*/ slices - 1>(a, b, c, shape));
    } else {
      std::printf("A block can't have the shared memory for a ring of 3, so the last two versions are left out.\n");
    }
  } else {
    std::printf("The rings need a GPU and a build for compute capability 8.0, so they are left out.\n");
  }
  matrices.check_and_time(run, benchmark);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
