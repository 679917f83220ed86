// y = A x, for a matrix that stores only its nonzeros. Rows differ in length, so the hard part is to share the work
// out.
//   thread per row   a thread walks along its row
//   warp per row     a warp reads a row together, so that its loads are coalesced
//   equal tiles      each block takes the same number of nonzeros, wherever the rows begin and end
#include <shakedown/sample.hpp>

#include "csr.hpp"
#include "cusparse_product.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption nonzeros{"nonzeros", "in each matrix, roughly", /*quick*/ 1'000'003, /*bench*/ 56'000'000,
                                  /*limit*/ 1 << 30};
constexpr sd::Option timed_matrix{"matrix", "to time: 1 is the stencil, and 2 the uneven one", /*quick*/ 1, /*bench*/ 1,
                                  /*limit*/ 2};
const auto sample = sd::Sample("Multiply a sparse matrix by a vector, however uneven its rows")
                        .option(nonzeros, sd::Scale::with_memory)
                        .option(timed_matrix)
                        .when_simulated(nonzeros, 120'011);

constexpr int threads = 256;
constexpr unsigned whole_warp = 0xffffffff;

__device__ int lane() { return static_cast<int>(threadIdx.x % 32); }

// Every lane gets the sum.
__device__ float sum_across_warp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(whole_warp, value, distance);
  return value;
}

__global__ void thread_per_row(Csr a, const float* x, float* y) {
  const unsigned row = blockIdx.x * threads + threadIdx.x;
  if (row >= static_cast<unsigned>(a.rows)) return;
  float sum = 0;
  for (int i = a.starts[row]; i < a.starts[row + 1]; ++i) sum += a.values[i] * x[a.columns[i]];
  y[row] = sum;
}

__global__ void warp_per_row(Csr a, const float* x, float* y) {
  const unsigned row = blockIdx.x * (threads / 32) + threadIdx.x / 32;
  if (row >= static_cast<unsigned>(a.rows)) return;
  float sum = 0;
  for (int i = a.starts[row] + lane(); i < a.starts[row + 1]; i += 32) sum += a.values[i] * x[a.columns[i]];
  sum = sum_across_warp(sum);
  if (lane() == 0) y[row] = sum;
}

constexpr int per_thread = 8, tile_size = threads * per_thread;

// A tile owns the rows that start in it: those from first_rows[tile] up to first_rows[tile + 1]. That depends only on
// where the nonzeros lie, so one plan serves every product with this matrix.
std::vector<int> plan_tiles(const HostCsr& a) {
  std::vector<int> first_rows;
  for (int first = 0; first < a.nonzeros(); first += tile_size) {
    first_rows.push_back(
        static_cast<int>(std::lower_bound(a.starts.begin(), a.starts.end(), first) - a.starts.begin()));
  }
  first_rows.push_back(a.rows());
  return first_rows;
}

// The matrix is read only once, and __ldcs tells the caches so. They then keep x, which is read again and again.
__device__ void multiply_tile(Csr a, const float* x, int first, float* products) {
  int columns[per_thread];
  float values[per_thread];
  for (int j = 0; j < per_thread; ++j) {
    // Past the end, a thread repeats the last nonzero. No row adds that product, and the loads need no branch.
    const int i = min(first + j * threads + static_cast<int>(threadIdx.x), a.nonzeros - 1);
    columns[j] = __ldcs(&a.columns[i]);
    values[j] = __ldcs(&a.values[i]);
  }
  for (int j = 0; j < per_thread; ++j) values[j] *= __ldg(&x[columns[j]]);
  for (int j = 0; j < per_thread; ++j) products[j * threads + threadIdx.x] = values[j];
}

// Each lane names a range of the products, and gets its sum. A lane adds a short range by itself, and the whole warp
// helps with each long one.
__device__ float sum_range(const float* products, int begin, int end) {
  const bool is_long = end - begin > 32;
  float sum = 0;
  if (!is_long) {
    for (int i = begin; i < end; ++i) sum += products[i];
  }
  for (unsigned waiting = __ballot_sync(whole_warp, is_long); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(static_cast<int>(waiting)) - 1;
    const int from = __shfl_sync(whole_warp, begin, owner), to = __shfl_sync(whole_warp, end, owner);
    float part = 0;
    for (int i = from + lane(); i < to; i += 32) part += products[i];
    part = sum_across_warp(part);
    if (lane() == owner) sum = part;
  }
  return sum;
}

__global__ void __launch_bounds__(threads)
    equal_tiles(Csr a, const float* x, float* y, const int* first_rows, float* carries) {
  __shared__ float products[tile_size];
  const int first = static_cast<int>(blockIdx.x) * tile_size;
  const int first_row = first_rows[blockIdx.x], end_row = first_rows[blockIdx.x + 1];
  multiply_tile(a, x, first, products);
  __syncthreads();

  // The row before the tile's own may reach into it. That part of its sum is the tile's carry.
  for (int row = max(first_row - 1, 0) + static_cast<int>(threadIdx.x); row - lane() < end_row; row += threads) {
    const int begin = max(a.starts[min(row, end_row)] - first, 0);
    const int end = min(a.starts[min(row + 1, end_row)] - first, tile_size);
    const float sum = sum_range(products, begin, end);
    if (row < first_row) {
      carries[blockIdx.x] = sum;
    } else if (row < end_row) {
      y[row] = sum;
    }
  }
}

// A very long row gets carries from several tiles, so the addition is atomic.
__global__ void add_carries(float* y, const int* first_rows, const float* carries, unsigned tiles) {
  const unsigned tile = blockIdx.x * threads + threadIdx.x;
  if (tile > 0 && tile < tiles) atomicAdd(&y[first_rows[tile] - 1], carries[tile]);
}

void multiply(sd::Run& run, const std::string& name, const HostCsr& matrix, bool timed) {
  const std::vector<float> vector = small_whole_numbers(matrix.rows()), expected = reference(matrix, vector);
  const sd::DeviceBuffer<int> starts(matrix.starts), columns(matrix.columns), first_rows(plan_tiles(matrix));
  const unsigned tiles = first_rows.size() - 1;
  const sd::DeviceBuffer<float> values(matrix.values), x(vector), y(vector.size()), carries(tiles);
  const Csr a{matrix.rows(), matrix.nonzeros(), starts, columns, values};
  std::printf("The %s matrix has %d rows and %d nonzeros.\n", name.c_str(), a.rows, a.nonzeros);

  const auto blocks = [](size_t items, size_t per_block) { return sd::divide_rounding_up(items, per_block); };
  sd::Benchmark benchmark(run, starts.bytes() + columns.bytes() + values.bytes() + x.bytes() + y.bytes());
  benchmark.version("thread per row", [&] { thread_per_row<<<blocks(a.rows, threads), threads>>>(a, x, y); });
  benchmark.version("warp per row", [&] { warp_per_row<<<blocks(a.rows, threads / 32), threads>>>(a, x, y); });
  benchmark.version("equal tiles", [&] {
    equal_tiles<<<tiles, threads>>>(a, x, y, first_rows, carries);
    add_carries<<<blocks(tiles, threads), threads>>>(y, first_rows, carries, tiles);
  });

  // No sum of whole numbers is 0.5. With NaN as the poison, the check would depend on how cuSPARSE treats 0 * y.
  const auto poison = [&] { y.assign(std::vector<float>(y.size(), 0.5F)); };
  const auto check = [&](const std::string& version) {
    run.expect_equal(name + ", " + version, y.to_host(), expected);
  };
  if (timed) {
    benchmark.peer("cuSPARSE, algorithm 1", [&] { return cusparse_product(1, a, x, y); })
        .peer("cuSPARSE, algorithm 2", [&] { return cusparse_product(2, a, x, y); })
        .check_and_time(poison, check);
  } else {
    benchmark.check(poison, check);
  }
}

void lesson(sd::Run& run) {
  multiply(run, "stencil", stencil_matrix(run.value(nonzeros)), /*timed*/ run.value(timed_matrix) == 1);
  multiply(run, "uneven", uneven_matrix(run.value(nonzeros)), /*timed*/ run.value(timed_matrix) == 2);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
