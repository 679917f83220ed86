// A tensor core multiplies 16 x 16 fragments of halves for a whole warp, and sums in floats. The work is to feed it.
//   fragments    a warp for each fragment of C, fed from global memory
//   tiles        a block fetches tiles ahead, as in asyncSharedCopy, and a warp uses each fragment four times
//   deep tiles   twice the work between two barriers, where the GPU has the shared memory for it
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>
#include <mma.h>

#include <shakedown/matrices.hpp>
#include <shakedown/sample.hpp>
namespace sd = shakedown;
namespace wmma = nvcuda::wmma;

constexpr sd::SizeOption rows{"rows", "of A and C", /*quick*/ 301, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption columns{"columns", "of B and C", /*quick*/ 403, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption depth{"depth", "columns of A, and rows of B", /*quick*/ 277, /*bench*/ 4096, sd::largest_side};
const auto sample = sd::Sample("Multiply half-precision matrices on tensor cores")
                        .needs(sd::compute_capability(8, 0))
                        .otherwise("tiledMatmul")
                        .option(rows)
                        .option(columns)
                        .option(depth);

// A fragment is spread over the registers of a warp's 32 threads, which must all make the same calls.
using FragmentA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragmentB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragmentC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void fragments(const half* a, const half* b, float* c, sd::Shape shape) {
  const size_t top = (size_t{blockIdx.y} * blockDim.y + threadIdx.y) * 16, left = size_t{blockIdx.x} * 16;
  FragmentA from_a;
  FragmentB from_b;
  FragmentC sum;
  wmma::fill_fragment(sum, 0);
  for (size_t k = 0; k < shape.depth; k += 16) {
    wmma::load_matrix_sync(from_a, a + top * shape.depth + k, shape.depth);
    wmma::load_matrix_sync(from_b, b + k * shape.columns + left, shape.columns);
    wmma::mma_sync(sum, from_a, from_b, sum);
  }
  wmma::store_matrix_sync(c + top * shape.columns + left, sum, shape.columns, wmma::mem_row_major);
}

// A block has a tile of C, and each of its warps has 64 x 64 of that: 4 x 4 fragments.
constexpr unsigned tile_rows = 128;
constexpr unsigned tile_columns = 256;
constexpr unsigned warps_across = tile_columns / 64;
constexpr unsigned threads = 32 * warps_across * (tile_rows / 64);

// What a block multiplies in one step. Each slice of it is one fragment deep.
template <unsigned slices>
struct alignas(32) Tiles {
  half a[tile_rows][16 * slices + 8];  // 16 spare bytes start each row in other banks than the last
  half b[16 * slices][tile_columns + 8];
};
constexpr unsigned ring_size = 3;  // one in use, and two on their way

// One thread's share of filling tiles of `height` x `width` from a matrix, 8 halves at a time.
template <unsigned height, unsigned width>
struct Feed {
  static constexpr unsigned threads_across = width / 8, band_rows = threads / threads_across;
  const unsigned x = threadIdx.x % threads_across * 8, y = threadIdx.x / threads_across;
  const half* next;
  unsigned pitch;

  __device__ Feed(const half* corner, unsigned row_pitch)
      : next(corner + size_t{y} * row_pitch + x), pitch(row_pitch) {}

  __device__ void fetch(half (&tile)[height][width + 8], unsigned part, unsigned parts) const {
    for (unsigned band = part * height / parts; band < (part + 1) * height / parts; band += band_rows) {
      __pipeline_memcpy_async(&tile[band + y][x], next + size_t{band} * pitch, 16);
    }
  }
};

// A warp's fragments of one slice.
struct Slice {
  FragmentA a[4];
  FragmentB b[4];

  template <unsigned slices>
  __device__ void load(const Tiles<slices>& tiles, unsigned slice, unsigned top, unsigned left) {
    const unsigned k = 16 * slice;
    for (unsigned i = 0; i < 4; ++i) {
      wmma::load_matrix_sync(a[i], &tiles.a[top + 16 * i][k], 16 * slices + 8);
      wmma::load_matrix_sync(b[i], &tiles.b[k][left + 16 * i], tile_columns + 8);
    }
  }
  __device__ void add_products_to(FragmentC (&sums)[16]) const {
    for (size_t i = 0; i < 16; ++i) wmma::mma_sync(sums[i], a[i / 4], b[i % 4], sums[i]);
  }
};

extern __shared__ __align__(32) char shared_memory[];  // its size is given at the launch

template <unsigned slices>
__global__ void __launch_bounds__(threads) tiled(const half* a, const half* b, float* c, sd::Shape shape) {
  auto* ring = reinterpret_cast<Tiles<slices>*>(shared_memory);
  const size_t top = size_t{blockIdx.y} * tile_rows, left = size_t{blockIdx.x} * tile_columns;
  const unsigned warp_top = threadIdx.x / 32 / warps_across * 64, warp_left = threadIdx.x / 32 % warps_across * 64;
  constexpr size_t step_depth = size_t{16} * slices;
  const unsigned steps = shape.depth / step_depth;
  Feed<tile_rows, step_depth> a_feed(a + top * shape.depth, shape.depth);
  Feed<step_depth, tile_columns> b_feed(b + left, shape.columns);
  const auto fetch_part = [&](unsigned step, unsigned part) {
    if (step < steps) {
      a_feed.fetch(ring[step % ring_size].a, part, slices);
      b_feed.fetch(ring[step % ring_size].b, part, slices);
    }
    if (part < slices - 1) return;
    __pipeline_commit();
    a_feed.next += step_depth;
    b_feed.next += step_depth * shape.columns;
  };
  const auto wait_for_next_tiles = [] {
    __pipeline_wait_prior(ring_size - 2);
    __syncthreads();
  };

  FragmentC sums[16];
  for (FragmentC& sum : sums) wmma::fill_fragment(sum, 0);
  Slice in_registers[2];  // one is loaded while the other is multiplied
  for (unsigned i = 0; i < (ring_size - 1) * slices; ++i) fetch_part(i / slices, i % slices);
  wait_for_next_tiles();
  in_registers[0].load(ring[0], 0, warp_top, warp_left);

  for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
    for (unsigned slice = 0; slice < slices; ++slice) {
      fetch_part(step + ring_size - 1, slice);  // a little with each slice, so that the tensor cores never run dry
      const unsigned next = slice + 1;
      if (next == slices) wait_for_next_tiles();
      in_registers[next % 2].load(ring[(step + next / slices) % ring_size], next % slices, warp_top, warp_left);
      in_registers[slice % 2].add_products_to(sums);
    }
  }
  for (size_t i = 0; i < 16; ++i) {
    float* corner = c + (top + warp_top + i / 4 * 16) * shape.columns + left + warp_left + i % 4 * 16;
    wmma::store_matrix_sync(corner, sums[i], shape.columns, wmma::mem_row_major);
  }
}

template <unsigned slices>
sd::Work tiled_product(const half* a, const half* b, float* c, sd::Shape shape) {
  constexpr int shared_bytes = ring_size * sizeof(Tiles<slices>);  // a kernel must ask for more than 48 KiB
  CUDA_CHECK(cudaFuncSetAttribute(tiled<slices>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const dim3 blocks(shape.columns / tile_columns, shape.rows / tile_rows);
  return [=] { tiled<slices><<<blocks, threads, shared_bytes>>>(a, b, c, shape); };
}

// The kernels check no bounds: the matrices are padded with zeros, up to whole tiles.
size_t round_up(size_t size, size_t tile) { return sd::divide_rounding_up(size, tile) * tile; }

std::vector<half> padded_halves(const std::vector<float>& values, size_t width, size_t new_height, size_t new_width) {
  std::vector<half> padded(new_height * new_width, __float2half(0));
  for (size_t i = 0; i < values.size(); ++i) padded[i / width * new_width + i % width] = __float2half(values[i]);
  return padded;
}

void lesson(sd::Run& run) {
  const sd::Shape given{run.value(rows), run.value(columns), run.value(depth)};
  const sd::Shape shape{round_up(given.rows, tile_rows), round_up(given.columns, tile_columns),
                        round_up(given.depth, 64)};
  const sd::Product product(given);
  const sd::DeviceBuffer<half> a(padded_halves(product.a(), given.depth, shape.rows, shape.depth));
  const sd::DeviceBuffer<half> b(padded_halves(product.b(), given.columns, shape.depth, shape.columns));
  const sd::DeviceBuffer<float> c(shape.rows * shape.columns);

  const dim3 blocks(shape.columns / 16, shape.rows / 64), four_warps(32, 4);
  int most_shared_bytes = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&most_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, run.device()));

  sd::Benchmark benchmark(run, given.flops());
  benchmark.version("fragments", [&] { fragments<<<blocks, four_warps>>>(a, b, c, shape); });
  benchmark.version("tiles", tiled_product<2>(a, b, c, shape));
  if (ring_size * sizeof(Tiles<4>) <= static_cast<size_t>(most_shared_bytes)) {
    benchmark.version("deep tiles", tiled_product<4>(a, b, c, shape));
  }
  benchmark.peer("cuBLAS", [&] { return sd::cublas_product(a, b, c, shape, CUDA_R_16F); })
      .check_and_time([&] { c.poison(); },
                      [&](const std::string& version) { product.check(run, version, c.to_host(), shape.columns); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
