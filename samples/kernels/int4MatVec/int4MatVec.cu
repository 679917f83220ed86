// Multiplies a matrix of 4-bit weights by an FP16 vector, which is most of what a quantized language model does for
// each token. Every weight is used once, so the goal is to unpack the weights as fast as memory delivers them.
//   plain            a warp takes a row, and each lane converts and scales one weight at a time
//   wide loads       a lane loads 32 weights at once, and scales their sum
//   no conversions   one logical instruction and one subtraction turn two weights into FP16 values
//   tensor cores     a warp takes 16 rows, which share each load of the vector, and tensor cores do the products
#include <cfloat>
#include <cstring>

#include <cuda_fp16.h>

#include <shakedown/bare_read.hpp>
#include <shakedown/sample.hpp>

#include "int4_instructions.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption rows{"rows", "of each matrix", /*quick*/ 203, /*bench*/ 14336, /*limit*/ 1 << 24};
constexpr sd::SizeOption groups{"groups", "of 128 weights in a row", /*quick*/ 19, /*bench*/ 32, /*limit*/ 1 << 12};
constexpr sd::SizeOption matrices{"matrices", "multiplied in turn, so that none stays in the L2 cache", /*quick*/ 2,
                                  /*bench*/ 16, /*limit*/ 256};
const auto sample = sd::Sample("Multiply a matrix of 4-bit weights by a vector")
                        .needs(sd::compute_capability(8, 0))
                        .option(rows)
                        .option(groups)
                        .option(matrices, sd::Scale::with_memory);

// A weight is (code - 8) * scale. Its code has 4 bits, and a group of 128 weights shares one FP16 scale.
constexpr unsigned group_size = 128, words_per_group = group_size / 8;

struct Row {
  const unsigned* words;  // 8 codes in each
  const half* scales;     // one for each group

  __host__ __device__ Row from_group(size_t group) const { return {words + group * words_per_group, scales + group}; }
};

struct Matrix {
  Row start;  // The rows' words follow each other, and so do their scales.
  unsigned rows, groups;

  __host__ __device__ Row row(size_t index) const { return start.from_group(index * groups); }
};

// Code j of a word, less 8. The even codes fill the word's lower half and the odd codes its upper half, so that two
// neighbours lie 16 bits apart, as the two values of a half2 do.
__host__ __device__ int level(unsigned word, unsigned j) {
  return static_cast<int>(word >> (j / 2 * 4 + j % 2 * 16) & 15) - 8;
}

__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

constexpr unsigned warps = 4;  // in a block, whose shape is 32 x warps

__global__ void plain(Matrix matrix, const half* in, float* out) {
  const unsigned row = blockIdx.x * warps + threadIdx.y;
  if (row >= matrix.rows) return;
  const Row mine = matrix.row(row);
  float sum = 0;
  for (unsigned i = threadIdx.x; i < matrix.groups * group_size; i += 32) {
    const float weight = level(mine.words[i / 8], i % 8) * __half2float(mine.scales[i / group_size]);
    sum += weight * __half2float(in[i]);
  }
  sum = warp_sum(sum);
  if (threadIdx.x == 0) out[row] = sum;
}

// What one vectorized load brings: 32 weights, which are a quarter of a group, or 8 values of the vector.
struct alignas(16) Words {
  unsigned word[4];
};

template <class To, class From>
__device__ To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

// No weight is read twice, so __ldcs tells the caches to evict these lines first. That leaves the vector in them.
__device__ Words load_weights(Row row, unsigned quarter) {
  return same_bits<Words>(__ldcs(reinterpret_cast<const uint4*>(row.words) + quarter));
}

// The 8 values of the vector that meet word `word` of a row.
__device__ Words load_inputs(const half* in, unsigned word) {
  return same_bits<Words>(reinterpret_cast<const uint4*>(in)[word]);
}

// Levels 2 * pair and 2 * pair + 1 of a word. From 1024 to 2047, the last bit of an FP16 value counts 1. So a code that
// is put into the low bits of 1024, which is 0x6400, makes 1024 + code. Subtracting 1032, or 0x6408, leaves code - 8.
__device__ half2 two_levels(unsigned word, unsigned pair) {
  const unsigned biased = mask_and_set(word >> 4 * pair, 0x000f000f, 0x64006400);
  return __hsub2(same_bits<half2>(biased), same_bits<half2>(0x64086408));
}

template <bool convert>
__global__ void wide_loads(Matrix matrix, const half* in, float* out) {
  const unsigned row = blockIdx.x * warps + threadIdx.y;
  if (row >= matrix.rows) return;
  float sum = 0;
  for (unsigned quarter = threadIdx.x; quarter < 4 * matrix.groups; quarter += 32) {
    const Words weights = load_weights(matrix.row(row), quarter);
    float unscaled = 0;
#pragma unroll
    for (unsigned w = 0; w < 4; ++w) {
      const Words inputs = load_inputs(in, 4 * quarter + w);
      const unsigned word = weights.word[w];
      for (unsigned pair = 0; pair < 4; ++pair) {
        const float2 x = __half22float2(same_bits<half2>(inputs.word[pair]));
        const float2 levels = convert ? make_float2(level(word, 2 * pair), level(word, 2 * pair + 1))
                                      : __half22float2(two_levels(word, pair));
        unscaled += levels.x * x.x + levels.y * x.y;
      }
    }
    sum += unscaled * __half2float(matrix.row(row).scales[quarter / 4]);
  }
  sum = warp_sum(sum);
  if (threadIdx.x == 0) out[row] = sum;
}

// A lane's share of a tile of 16 rows by one group: a quarter of the group in an upper row, and in the row 8 below it.
constexpr unsigned tile_rows = 16;
struct Tile {
  Words upper, lower;
  half upper_scale, lower_scale;
};

// Adds the tile times the vector to the sums of the lane's two rows. The order of a sum's terms is free, so each lane
// gives the tensor cores the weights that it happens to hold, with the inputs that belong to them.
__device__ void add_product(float2& sums, const Tile& tile, const half* in) {
  const auto levels = [](unsigned word, unsigned pair) { return same_bits<unsigned>(two_levels(word, pair)); };
  float4 unscaled{};
#pragma unroll
  for (unsigned w = 0; w < 4; ++w) {
    const Words inputs = load_inputs(in, w);
    const unsigned upper = tile.upper.word[w], lower = tile.lower.word[w];
    for (unsigned pair = 0; pair < 4; pair += 2) {
      const uint4 a{levels(upper, pair), levels(lower, pair), levels(upper, pair + 1), levels(lower, pair + 1)};
      multiply_add(unscaled, a, {inputs.word[pair], inputs.word[pair + 1]});
    }
  }
  sums.x += unscaled.x * __half2float(tile.upper_scale);
  sums.y += unscaled.z * __half2float(tile.lower_scale);
}

// A block takes 16 rows, and its warps share out the groups. The launch bounds keep the registers few enough for 7
// blocks on an SM, so that some warps load while others multiply.
__global__ void __launch_bounds__(32 * warps, 7) tensor_cores(Matrix matrix, const half* in, float* out) {
  constexpr unsigned in_flight = 4;  // tiles that a warp loads before it uses the first
  const unsigned lane_row = threadIdx.x / 4, lane_quarter = threadIdx.x % 4;
  // Past the last row, a lane loads that row again, and its sum is not stored.
  const unsigned first_row = blockIdx.x * tile_rows;
  const unsigned upper = min(first_row + lane_row, matrix.rows - 1), lower = min(upper + 8, matrix.rows - 1);

  float2 sums{};
  for (unsigned first = threadIdx.y * in_flight; first < matrix.groups; first += warps * in_flight) {
    const Row upper_row = matrix.row(upper).from_group(first), lower_row = matrix.row(lower).from_group(first);
    const half* inputs = in + (first * group_size + lane_quarter * 32);
    Tile tiles[in_flight] = {};
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      if (first + i >= matrix.groups) continue;
      tiles[i] = {load_weights(upper_row.from_group(i), lane_quarter),
                  load_weights(lower_row.from_group(i), lane_quarter), upper_row.scales[i], lower_row.scales[i]};
    }
    __syncwarp();  // Without this, the compiler saves registers by putting each load off until its use.
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      if (first + i < matrix.groups) add_product(sums, tiles[i], inputs + size_t{i} * group_size);
    }
  }

  __shared__ float of_warp[warps][tile_rows];
  if (lane_quarter == 0) {
    of_warp[threadIdx.y][lane_row] = sums.x;
    of_warp[threadIdx.y][lane_row + 8] = sums.y;
  }
  __syncthreads();
  if (threadIdx.y == 0 && threadIdx.x < tile_rows && first_row + threadIdx.x < matrix.rows) {
    float sum = 0;
    for (const auto& of_row : of_warp) sum += of_row[threadIdx.x];
    out[first_row + threadIdx.x] = sum;
  }
}

std::vector<half> random_halves(size_t count, float lowest, float highest) {
  std::vector<half> halves;
  halves.reserve(count);
  for (const float value : sd::random_values(count)) halves.emplace_back(lowest + (value - 1) * (highest - lowest));
  return halves;
}

// Appends the products of one matrix's rows to `out`.
void reference(const Matrix& matrix, const std::vector<half>& in, std::vector<float>& out) {
  const std::vector<float> x(in.begin(), in.end());
  for (size_t row = 0; row < matrix.rows; ++row) {
    double sum = 0;
    for (size_t group = 0; group < matrix.groups; ++group) {
      const Row part = matrix.row(row).from_group(group);
      const double scale = __half2float(part.scales[0]);
      for (unsigned i = 0; i < group_size; ++i) {
        sum += level(part.words[i / 8], i % 8) * scale * x[group * group_size + i];
      }
    }
    out.push_back(static_cast<float>(sum));
  }
}

void lesson(sd::Run& run) {
  const unsigned height = run.value(rows), row_groups = run.value(groups), width = row_groups * group_size;
  const size_t count = run.value(matrices), all_groups = size_t{height} * row_groups;

  // A matrix is stored as its words and then its scales, padded to a multiple of 128 bytes.
  const size_t code_words = all_groups * words_per_group;
  const size_t stride = sd::divide_rounding_up(code_words + sd::divide_rounding_up(all_groups, 2), 32) * 32;
  const auto matrix_at = [&](const unsigned* words) {
    return Matrix{{words, reinterpret_cast<const half*>(words + code_words)}, height, row_groups};
  };
  std::vector<unsigned> stored = sd::random_values<unsigned>(count * stride);
  const std::vector<half> inputs = random_halves(width, -1, 1);
  std::vector<float> expected;
  for (size_t m = 0; m < count; ++m) {
    const std::vector<half> scales = random_halves(all_groups, 1.0F / 64, 1.0F / 8);  // so no weight is beyond 1
    std::memcpy(&stored[m * stride + code_words], scales.data(), all_groups * sizeof(half));
    reference(matrix_at(&stored[m * stride]), inputs, expected);
  }
  const sd::DeviceBuffer<unsigned> weights(stored);
  const sd::DeviceBuffer<half> in(inputs);
  const sd::DeviceBuffer<float> out(expected.size());

  const auto on_each_matrix = [&](void (*kernel)(Matrix, const half*, float*), unsigned rows_per_block) {
    return [&, kernel, rows_per_block] {
      const unsigned blocks = sd::divide_rounding_up(height, rows_per_block);
      for (size_t m = 0; m < count; ++m) {
        kernel<<<blocks, dim3(32, warps)>>>(matrix_at(weights + m * stride), in, out + m * height);
      }
    };
  };
  const sd::BareRead bare_read{};
  const auto read_each_matrix = [&] {
    for (size_t m = 0; m < count; ++m) bare_read(weights + m * stride, stride * sizeof(unsigned));
  };

  // Every version adds in FP32, and no term is beyond 1. The terms cancel, so allow one rounding of 1 for each.
  const sd::Tolerance rounding{/*relative*/ 0, /*absolute*/ width * double{FLT_EPSILON}};
  sd::Benchmark(run, weights.bytes())
      .version("plain", on_each_matrix(plain, warps))
      .version("wide loads", on_each_matrix(wide_loads</*convert=*/true>, warps))
      .version("no conversions", on_each_matrix(wide_loads</*convert=*/false>, warps))
      .version("tensor cores", on_each_matrix(tensor_cores, tile_rows))
      .ceiling("a bare read", read_each_matrix)
      .check_and_time([&] { out.poison(); },
                      [&](const std::string& version) { run.expect_near(version, out.to_host(), expected, rounding); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
