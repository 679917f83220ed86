// A tensor core multiplies 16 x 16 fragments of halves for a whole warp, and sums in floats. The work is to feed it.
//   fragments      a warp for each fragment of C, fed from global memory
//   shared tiles   a block fetches tiles of A and B, and a warp uses each fragment that it loads four times
//   fetch ahead    the next tiles are on their way while this one is multiplied, as in asyncSharedCopy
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
constexpr size_t tile_rows = 128;
constexpr size_t tile_columns = 128;
constexpr size_t tile_depth = 64;
constexpr size_t warps_across = tile_columns / 64;
constexpr unsigned threads = 32 * warps_across * (tile_rows / 64);

struct alignas(32) Tiles {
  half a[tile_rows][tile_depth + 8];  // 16 spare bytes start each row in other banks than the last
  half b[tile_depth][tile_columns + 8];
};

// Starts to fill `tile`, 8 halves at a time.
template <size_t height, size_t padded_width>
__device__ void fetch(half (&tile)[height][padded_width], const half* corner, size_t pitch) {
  constexpr unsigned threads_across = (padded_width - 8) / 8;
  const unsigned x = threadIdx.x % threads_across * 8, y = threadIdx.x / threads_across;
  for (unsigned band = 0; band < height; band += threads / threads_across) {
    __pipeline_memcpy_async(&tile[band + y][x], corner + (band + y) * pitch + x, 16);
  }
}

__device__ void multiply(const Tiles& tiles, size_t warp_top, size_t warp_left, FragmentC (&sums)[4][4]) {
#pragma unroll
  for (size_t k = 0; k < tile_depth; k += 16) {
    FragmentA from_a[4];
    FragmentB from_b[4];
    for (size_t i = 0; i < 4; ++i) {
      wmma::load_matrix_sync(from_a[i], &tiles.a[warp_top + 16 * i][k], tile_depth + 8);
      wmma::load_matrix_sync(from_b[i], &tiles.b[k][warp_left + 16 * i], tile_columns + 8);
    }
    for (size_t i = 0; i < 4; ++i) {
      for (size_t j = 0; j < 4; ++j) wmma::mma_sync(sums[i][j], from_a[i], from_b[j], sums[i][j]);
    }
  }
}

// `ahead` is how many steps early the tiles are fetched. The ring has room for those, and for the one in use.
template <unsigned ahead>
__global__ void __launch_bounds__(threads) tiled(const half* a, const half* b, float* c, sd::Shape shape) {
  extern __shared__ Tiles ring[];  // its size is given at the launch
  const size_t top = blockIdx.y * tile_rows, left = blockIdx.x * tile_columns;
  const size_t warp_top = threadIdx.x / 32 / warps_across * 64, warp_left = threadIdx.x / 32 % warps_across * 64;
  const unsigned steps = shape.depth / tile_depth;
  const auto start_fetch = [&](unsigned step) {
    if (step < steps) {
      fetch(ring[step % (ahead + 1)].a, a + top * shape.depth + step * tile_depth, shape.depth);
      fetch(ring[step % (ahead + 1)].b, b + step * tile_depth * shape.columns + left, shape.columns);
    }
    __pipeline_commit();
  };

  FragmentC sums[4][4];
  for (size_t i = 0; i < 16; ++i) wmma::fill_fragment(sums[i / 4][i % 4], 0);
  for (unsigned step = 0; step != ahead; ++step) start_fetch(step);
  for (unsigned step = 0; step < steps; ++step) {
    if constexpr (ahead == 0) {
      __syncthreads();
      start_fetch(step);
      __pipeline_wait_prior(0);
      __syncthreads();
    } else {
      __pipeline_wait_prior(ahead - 1);
      __syncthreads();  // this step's tiles are whole, and the last step's are free
      start_fetch(step + ahead);
    }
    multiply(ring[step % (ahead + 1)], warp_top, warp_left, sums);
  }
  for (size_t i = 0; i < 16; ++i) {
    float* corner = c + (top + warp_top + i / 4 * 16) * shape.columns + left + warp_left + i % 4 * 16;
    wmma::store_matrix_sync(corner, sums[i / 4][i % 4], shape.columns, wmma::mem_row_major);
  }
}

template <unsigned ahead>
sd::Work tiled_product(const half* a, const half* b, float* c, sd::Shape shape) {
  constexpr size_t shared_bytes = (ahead + 1) * sizeof(Tiles);  // a kernel must ask for more than 48 KiB
  CUDA_CHECK(cudaFuncSetAttribute(tiled<ahead>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const dim3 blocks(shape.columns / tile_columns, shape.rows / tile_rows);
  return [=] { tiled<ahead><<<blocks, threads, shared_bytes>>>(a, b, c, shape); };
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
                        round_up(given.depth, tile_depth)};
  const sd::Product product(given);
  const sd::DeviceBuffer<half> a(padded_halves(product.a(), given.depth, shape.rows, shape.depth));
  const sd::DeviceBuffer<half> b(padded_halves(product.b(), given.columns, shape.depth, shape.columns));
  const sd::DeviceBuffer<float> c(shape.rows * shape.columns);

  const dim3 blocks(shape.columns / 16, shape.rows / 64), four_warps(32, 4);
  sd::Benchmark(run, given.flops())
      .version("fragments", [&] { fragments<<<blocks, four_warps>>>(a, b, c, shape); })
      .version("shared tiles", tiled_product<0>(a, b, c, shape))
      .version("fetch ahead", tiled_product<1>(a, b, c, shape))
      .peer("cuBLAS", [&] { return sd::cublas_product(a, b, c, shape, CUDA_R_16F); })
      .check_and_time([&] { c.poison(); },
                      [&](const std::string& version) { product.check(run, version, c.to_host(), shape.columns); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
