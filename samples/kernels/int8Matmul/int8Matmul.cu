// A quantized matrix product: 8-bit integers are multiplied and summed exactly, and scales turn the sums into floats.
//   dp4a        a thread for each element of C, with four products in each instruction
//   fragments   a warp for each 64 x 64 of C, on tensor cores that are fed from global memory
//   ring of 2   the block shares its tiles, and fetches the next ones while it multiplies, as in tensorCoreMatmul
//   ring of 3   it fetches two steps ahead, a few copies at a time, where the GPU has the shared memory for that
#include <cuda_pipeline_primitives.h>

#include <shakedown/sample.hpp>

#include "int8_instructions.hpp"
#include "quantized.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption rows{"rows", "of A and C", /*quick*/ 301, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption columns{"columns", "of B and C", /*quick*/ 403, /*bench*/ 4096, sd::largest_side};
constexpr sd::SizeOption depth{"depth", "columns of A, and rows of B", /*quick*/ 533, /*bench*/ 4096, sd::largest_side};
const auto sample = sd::Sample("Multiply 8-bit matrices with scales on tensor cores")
                        .needs(sd::compute_capability(8, 0))
                        .otherwise("tensorCoreMatmul")
                        .option(rows, sd::Scale::with_sms)
                        .option(columns, sd::Scale::with_sms)
                        .option(depth, sd::Scale::with_sms)
                        .when_simulated(rows, 131)
                        .when_simulated(columns, 203)
                        .when_simulated(depth, 397);

// A lies row by row and B column by column, so both run along the depth. Each such line has a scale.
// The kernels check no bounds: the matrices are padded with zeros, up to whole tiles.
struct Job {
  const int8_t *a, *b;
  const float *a_scales, *b_scales;
  float* c;
  unsigned columns, depth;
};

__global__ void dp4a(Job job) {
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  const auto* a = reinterpret_cast<const int4*>(job.a + row * job.depth);
  const auto* b = reinterpret_cast<const int4*>(job.b + column * job.depth);
  int sum = 0;
  for (unsigned k = 0; k < job.depth / 16; ++k) sum = add_dot_product(sum, a[k], b[k]);
  job.c[row * job.columns + column] = static_cast<float>(sum) * (job.a_scales[row] * job.b_scales[column]);
}

// A block has a tile of C, and each of its warps has 64 x 64 of that. One instruction takes a slice of the depth.
constexpr unsigned tile_rows = 128, tile_columns = 256, tile_depth = 128;
constexpr unsigned slice_depth = 32, slices = tile_depth / slice_depth;
constexpr unsigned warps_across = tile_columns / 64;
constexpr unsigned threads = 32 * warps_across * (tile_rows / 64);

__device__ unsigned lane() { return threadIdx.x % 32; }
__device__ size_t block_top() { return size_t{blockIdx.y} * tile_rows; }
__device__ size_t block_left() { return size_t{blockIdx.x} * tile_columns; }
__device__ unsigned warp_top() { return threadIdx.x / 32 / warps_across * 64; }
__device__ unsigned warp_left() { return threadIdx.x / 32 % warps_across * 64; }

// A warp's 64 x 64 sums, as 4 x 8 fragments of 16 x 8.
struct Sums {
  int4 fragments[4][8] = {};

  // The scales are the same all along the depth, so they are applied only here, once for each element.
  __device__ void scale_and_store(const Job& job) const {
    const size_t top = block_top() + warp_top() + lane() / 4,
                 left = block_left() + warp_left() + size_t{lane() % 4} * 2;
    const auto store_pair = [&](size_t row, size_t column, int first, int second) {
      const float row_scale = __ldg(&job.a_scales[row]);
      const float2 column_scales = __ldg(reinterpret_cast<const float2*>(&job.b_scales[column]));
      *reinterpret_cast<float2*>(&job.c[row * job.columns + column]) = {
          static_cast<float>(first) * (row_scale * column_scales.x),
          static_cast<float>(second) * (row_scale * column_scales.y)};
    };
#pragma unroll
    for (size_t i = 0; i < 4; ++i) {
#pragma unroll
      for (size_t j = 0; j < 8; ++j) {
        store_pair(top + 16 * i, left + 8 * j, fragments[i][j].x, fragments[i][j].y);
        store_pair(top + 16 * i + 8, left + 8 * j, fragments[i][j].z, fragments[i][j].w);
      }
    }
  }
};

// A warp's share of one slice: 4 x 16 rows of A, and 4 x 16 columns of B.
struct Slice {
  uint4 a[4], b[4];

  __device__ void add_products_to(Sums& sums) const {
    for (size_t j = 0; j < 4; ++j) {  // down one column and up the next, so that one operand always stays the same
      for (size_t i = 0; i < 4; ++i) multiply_add(sums.fragments[i][2 * j], a[i], {b[j].x, b[j].y});
      for (size_t i = 4; i-- > 0;) multiply_add(sums.fragments[i][2 * j + 1], a[i], {b[j].z, b[j].w});
    }
  }
};

// Of each 8 lines, thread t holds two words of line t / 4: word t % 4, and the one that is 16 bytes further on.
__device__ Slice slice_from_global(const Job& job, unsigned k) {
  const auto word = [&](const int8_t* matrix, size_t line, unsigned further) {
    return reinterpret_cast<const unsigned*>(matrix + (line + lane() / 4) * job.depth + k + further)[lane() % 4];
  };
  Slice slice;
  for (size_t i = 0; i < 4; ++i) {
    const size_t row = block_top() + warp_top() + 16 * i, column = block_left() + warp_left() + 16 * i;
    slice.a[i] = {word(job.a, row, 0), word(job.a, row + 8, 0), word(job.a, row, 16), word(job.a, row + 8, 16)};
    slice.b[i] = {word(job.b, column, 0), word(job.b, column, 16), word(job.b, column + 8, 0),
                  word(job.b, column + 8, 16)};
  }
  return slice;
}

__global__ void __launch_bounds__(threads) fragments(Job job) {
  Sums sums;
  for (unsigned k = 0; k < job.depth; k += slice_depth) slice_from_global(job, k).add_products_to(sums);
  sums.scale_and_store(job);
}

// Lines of A or B in shared memory, in pieces of 16 bytes. Each line keeps its pieces in another order, a "swizzle". So
// the same piece of eight lines is spread over all banks.
template <unsigned lines>
struct Tile {
  static constexpr unsigned across = tile_depth / 16, band_lines = threads / across;
  static_assert(band_lines % 8 == 0, "every band has the same swizzle");
  uint4 pieces[lines][across];

  __device__ uint4* at(unsigned line, unsigned piece) { return &pieces[line][piece ^ (line % 8)]; }

  // Starts to fetch one of `parts` parts of the tile. The block copies a band of lines at a time.
  __device__ void start_fetch(const int8_t* corner, unsigned pitch, unsigned part, unsigned parts) {
    const unsigned line = threadIdx.x / across, piece = threadIdx.x % across;
    const int8_t* mine = corner + (line * pitch + 16 * piece);
#pragma unroll
    for (unsigned band = 0; band < lines; band += band_lines) {
      if (band * parts / lines != part) continue;
      __pipeline_memcpy_async(at(line, piece) + size_t{band} * across, mine + size_t{band} * pitch, 16);
    }
  }
};

struct Tiles {
  Tile<tile_rows> a;
  Tile<tile_columns> b;

  // The same words as slice_from_global gives, four with each instruction.
  __device__ Slice slice(unsigned number) {
    Slice slice;
    for (unsigned i = 0; i < 4; ++i) {
      slice.a[i] = load_matrices(a.at(warp_top() + 16 * i + lane() % 16, 2 * number + lane() / 16));
      slice.b[i] =
          load_matrices(b.at(warp_left() + 16 * i + lane() / 16 * 8 + lane() % 8, 2 * number + lane() / 8 % 2));
    }
    return slice;
  }
};

template <unsigned ring_size>
__global__ void __launch_bounds__(threads) ring_of_tiles(Job job) {
  extern __shared__ __align__(128) Tiles ring[];              // its size is given at the launch
  constexpr unsigned parts = ring_size > 2 ? slices - 1 : 1;  // with a step to spare, the copies can be spread out
  const unsigned steps = job.depth / tile_depth;
  const auto start_fetch = [&](unsigned step, unsigned part) {
    const unsigned k = min(step, steps - 1) * tile_depth;  // fetching the last tiles again saves a branch
    ring[step % ring_size].a.start_fetch(job.a + block_top() * job.depth + k, job.depth, part, parts);
    ring[step % ring_size].b.start_fetch(job.b + block_left() * job.depth + k, job.depth, part, parts);
    if (part == parts - 1) __pipeline_commit();
  };
  const auto wait_for_next_tiles = [] {
    __pipeline_wait_prior(ring_size - 2);
    __syncthreads();
  };

  Sums sums;
  Slice in_registers[2];  // one is loaded while the other is multiplied
  for (unsigned step = 0; step < ring_size - 1; ++step) {
    for (unsigned part = 0; part < parts; ++part) start_fetch(step, part);
  }
  wait_for_next_tiles();
  in_registers[0] = ring[0].slice(0);

  for (unsigned step = 0; step < steps; ++step) {
#pragma unroll
    for (unsigned slice = 0; slice < slices; ++slice) {
      const unsigned next = slice + 1;
      if (next == slices) wait_for_next_tiles();
      in_registers[next % 2] = ring[(step + next / slices) % ring_size].slice(next % slices);
      if (slice < parts) start_fetch(step + ring_size - 1, slice);
      in_registers[slice % 2].add_products_to(sums);
    }
  }
  sums.scale_and_store(job);
  __pipeline_wait_prior(0);  // the block must not end while copies still write to its shared memory
}

template <unsigned ring_size>
sd::Work ring_product(Job job, dim3 tiles) {
  constexpr int shared_bytes = ring_size * sizeof(Tiles);  // a kernel must ask for more than 48 KiB
  CUDA_CHECK(cudaFuncSetAttribute(ring_of_tiles<ring_size>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  return [=] { ring_of_tiles<ring_size><<<tiles, threads, shared_bytes>>>(job); };
}

// The ceiling: as many mma instructions as the product has, all on one slice. It stores a word, or the compiler would
// drop the work.
__global__ void __launch_bounds__(threads) mma_alone(Job job, int* sink) {
  const Slice slice = slice_from_global(job, 0);
  Sums sums;
  for (unsigned k = 0; k < job.depth; k += slice_depth) slice.add_products_to(sums);
  int mixed = 0;
  for (const auto& row : sums.fragments) {
    for (const int4& four : row) mixed ^= four.x ^ four.y ^ four.z ^ four.w;
  }
  sink[(blockIdx.y * gridDim.x + blockIdx.x) * threads + threadIdx.x] = mixed;
}

void lesson(sd::Run& run) {
  const sd::Shape given{run.value(rows), run.value(columns), run.value(depth)};
  const dim3 tiles(sd::divide_rounding_up(given.columns, tile_columns), sd::divide_rounding_up(given.rows, tile_rows));
  const unsigned padded_rows = tiles.y * tile_rows, padded_columns = tiles.x * tile_columns;
  const unsigned padded_depth = sd::divide_rounding_up(given.depth, tile_depth) * tile_depth;
  const Quantized host_a(given.rows, given.depth, padded_rows, padded_depth);
  const Quantized host_b(given.columns, given.depth, padded_columns, padded_depth);
  const ProductCheck product(host_a, host_b, given);

  const sd::DeviceBuffer<int8_t> a(host_a.values), b(host_b.values);
  const sd::DeviceBuffer<float> a_scales(host_a.scales), b_scales(host_b.scales),
      c(size_t{padded_rows} * padded_columns);
  const sd::DeviceBuffer<int> sink(size_t{tiles.x} * tiles.y * threads);
  const Job job{a, b, a_scales, b_scales, c, padded_columns, padded_depth};

  int most_shared_bytes = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&most_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, run.device()));
  const bool three_fit = 3 * sizeof(Tiles) <= static_cast<size_t>(most_shared_bytes);
  const dim3 square(16, 16), squares(padded_columns / square.x, padded_rows / square.y);
  sd::Benchmark benchmark(run, given.flops());
  benchmark.version("dp4a", [&] { dp4a<<<squares, square>>>(job); });
  benchmark.version("fragments", [&] { fragments<<<tiles, threads>>>(job); });
  benchmark.version("ring of 2", ring_product<2>(job, tiles));
  if (three_fit) {
    benchmark.version("ring of 3", ring_product<3>(job, tiles));
  } else {
    std::printf("A block can't have the shared memory for a ring of 3, so that version is left out.\n");
  }
  benchmark.ceiling("mma alone", [&] { mma_alone<<<tiles, threads>>>(job, sink); })
      .check_and_time([&] { c.poison(); },
                      [&](const std::string& version) { product.check(run, version, c.to_host()); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
