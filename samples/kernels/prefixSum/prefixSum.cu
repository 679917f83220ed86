// Each output is the sum of all inputs up to it. A block can sum its own tile, but needs the total of all before it.
//   totals first   one pass finds each tile's total, those are summed in turn, and another pass reads the input again
//   look back      one pass: each block posts its total at once, and adds up those that the blocks before it posted
#include <numeric>

#include <shakedown/sample.hpp>

#include "cub_scan.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers to sum", /*quick*/ 1'000'003, /*bench*/ 1 << 27};
const auto sample = sd::Sample("Running sums of an array, in two passes and in one").option(elements);

// Values go in fours. The last four may reach past the end, which spoils only sums that are past the end too.
constexpr unsigned threads = 256;
constexpr unsigned fours_per_thread = 16;
constexpr unsigned fours_per_tile = threads * fours_per_thread;
constexpr unsigned whole_warp = 0xffffffff;

__device__ unsigned lane() { return threadIdx.x % 32; }
__device__ uint4 operator+(uint4 four, unsigned more) {
  return {four.x + more, four.y + more, four.z + more, four.w + more};
}

__device__ unsigned sum_up_to_my_lane(unsigned value) {
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(whole_warp, value, distance);
    if (lane() >= distance) value += earlier;
  }
  return value;
}

// One thread's share of a tile's running sums. A warp has a stretch of the tile, and goes through it 32 fours at a
// time.
struct Tile {
  size_t first;
  uint4 sums[fours_per_thread];
  unsigned before_warp = 0, total = 0;

  __device__ Tile(const uint4* in, size_t fours, size_t index)
      : first(index * fours_per_tile + size_t{threadIdx.x / 32} * 32 * fours_per_thread + lane()) {
    for (size_t i = 0; i < fours_per_thread; ++i) sums[i] = first + 32 * i < fours ? in[first + 32 * i] : uint4{};

    unsigned warp_total = 0;
#pragma unroll  // or `sums` would leave the registers
    for (uint4& four : sums) {
      four.y += four.x;
      four.z += four.y;
      four.w += four.z;
      four = four + (warp_total + sum_up_to_my_lane(four.w) - four.w);
      warp_total = __shfl_sync(whole_warp, four.w, 31);
    }

    __shared__ __align__(16) unsigned warp_totals[threads / 32];  // or wide reads of it would take in a neighbour
    if (lane() == 0) warp_totals[threadIdx.x / 32] = warp_total;
    __syncthreads();
    for (unsigned warp = 0; warp < threads / 32; ++warp) {
      if (warp == threadIdx.x / 32) before_warp = total;
      total += warp_totals[warp];
    }
  }

  __device__ void store(uint4* out, size_t fours, unsigned before_tile) const {
    for (size_t i = 0; i < fours_per_thread; ++i) {
      if (first + 32 * i < fours) out[first + 32 * i] = sums[i] + (before_tile + before_warp);
    }
  }
};

__global__ void find_totals(const uint4* in, size_t fours, unsigned* totals) {
  const Tile tile(in, fours, blockIdx.x);
  if (threadIdx.x == 0) totals[blockIdx.x] = tile.total;
}

__global__ void finish_tiles(const uint4* in, uint4* out, size_t fours, const unsigned* summed_totals) {
  Tile(in, fours, blockIdx.x).store(out, fours, blockIdx.x == 0 ? 0 : summed_totals[blockIdx.x - 1]);
}

void totals_first(const uint4* in, uint4* out, size_t fours, uint4* scratch) {
  const size_t tiles = sd::divide_rounding_up(fours, fours_per_tile);
  auto* totals = reinterpret_cast<unsigned*>(scratch);
  if (tiles > 1) {
    const size_t fours_of_totals = sd::divide_rounding_up(tiles, 4);
    find_totals<<<tiles, threads>>>(in, fours, totals);
    totals_first(scratch, scratch, fours_of_totals, scratch + fours_of_totals);
  }
  finish_tiles<<<tiles, threads>>>(in, out, fours, totals);
}

// What a tile has posted. A sum and its kind share one word, so that no reader sees one without the other.
using Notice = unsigned long long;
constexpr Notice own_total = 1ULL << 32, total_so_far = 2ULL << 32;  // 0 is "nothing yet"

// A warp reads 32 notices at a time, nearest first, until one holds the total of all up to its tile.
__device__ unsigned total_before(int tile, const volatile Notice* notices) {
  unsigned sum = 0;
  for (int other = tile - 1 - static_cast<int>(lane());; other -= 32) {
    Notice notice = total_so_far;  // of nothing, before tile 0
    do {
      if (other >= 0) notice = notices[other];
    } while (__any_sync(whole_warp, notice == 0));
    const unsigned last_needed = __ffs(__ballot_sync(whole_warp, notice >= total_so_far));  // from 1; 0 if none
    const unsigned sums = sum_up_to_my_lane(static_cast<unsigned>(notice));
    sum += __shfl_sync(whole_warp, sums, last_needed == 0 ? 31 : last_needed - 1);
    if (last_needed != 0) return sum;
  }
}

__global__ void look_back(const uint4* in, uint4* out, size_t fours, Notice* tiles_started, volatile Notice* notices) {
  // Blocks may start in any order. Numbered as they start, none waits for one that has found no room to run.
  __shared__ int index;
  __shared__ unsigned before_tile;
  if (threadIdx.x == 0) index = static_cast<int>(atomicAdd(tiles_started, 1));
  __syncthreads();

  const Tile tile(in, fours, index);
  if (threadIdx.x < 32) {
    if (lane() == 0) notices[index] = own_total | tile.total;
    const unsigned before = total_before(index, notices);
    if (lane() == 0) {
      notices[index] = total_so_far | (before + tile.total);
      before_tile = before;
    }
  }
  __syncthreads();
  tile.store(out, fours, before_tile);
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements);
  const size_t fours = sd::divide_rounding_up(count, 4);
  const size_t tiles = sd::divide_rounding_up(fours, fours_per_tile);
  std::vector<unsigned> expected = sd::random_values<unsigned>(4 * fours);
  const sd::DeviceBuffer<unsigned> in(expected), out(4 * fours);
  expected.resize(count);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());  // they wrap around, and so are exact

  const auto* in_fours = reinterpret_cast<const uint4*>(in.get());
  auto* out_fours = reinterpret_cast<uint4*>(out.get());
  const sd::DeviceBuffer<uint4> scratch(tiles);
  const sd::DeviceBuffer<Notice> board(1 + tiles);  // the count of tiles started, and then the notices
  const auto in_one_pass = [&] {
    CUDA_CHECK(cudaMemsetAsync(board, 0, board.bytes()));
    look_back<<<tiles, threads>>>(in_fours, out_fours, fours, board, board + 1);
  };
  sd::Benchmark(run, 2 * count * sizeof(unsigned))
      .version("totals first", [&] { totals_first(in_fours, out_fours, fours, scratch); })
      .version("look back", in_one_pass)
      .peer("CUB", [&] { return cub_scan(in, out, count); })
      .check_and_time(
          [&] { out.poison(); },
          [&](const std::string& version) { run.expect_equal(version, sd::to_host(out.get(), count), expected); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
