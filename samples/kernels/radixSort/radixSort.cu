// A radix sort orders keys by their lowest byte, then by the next, and so on. In each pass, a key's place is the number
// of keys with a smaller digit, plus the number of earlier keys with the same digit.
//   direct         count each tile's digits, scan the counts, and write each key straight to its place
//   sorted tiles   sort the tile in shared memory first, so that neighboring threads write neighboring places
//   one sweep      count once for all passes, and let each tile look back for the counts of the tiles before it
#include <numeric>

#include <shakedown/sample.hpp>

#include "cub_sort.hpp"
#include "digit_status.hpp"
#include "tile.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption keys{"keys", "to sort", /*quick*/ 3'000'017, /*bench*/ 1 << 28, largest_count - tile_size};
constexpr sd::Option bits{"bits", "random low bits in each key", /*quick*/ 32, /*bench*/ 32, /*limit*/ 32};
const auto sample = sd::Sample("Sort 32-bit keys, one byte at a time")
                        .option(keys, sd::Scale::with_memory)
                        .option(bits)
                        .when_simulated(keys, 25'013);

// The same four passes on the host, where std::sort would be slow at the benchmark's size.
std::vector<unsigned> reference(std::vector<unsigned> from) {
  std::vector<unsigned> to(from.size());
  for (unsigned shift = 0; shift < 32; shift += digit_bits) {
    unsigned places[digits] = {};
    for (const unsigned key : from) ++places[(key >> shift) % digits];
    std::exclusive_scan(places, places + digits, places, 0U);
    for (const unsigned key : from) to[places[(key >> shift) % digits]++] = key;
    from.swap(to);
  }
  return from;
}

struct Pass {
  const unsigned* in;
  unsigned* out;
  unsigned count, number;
  unsigned* totals;  // for each digit, how many of all the keys have it
};

// The table has a row for each digit, and a column for each tile.
__global__ void __launch_bounds__(threads) count_tiles(Pass pass, unsigned* table) {
  __shared__ Ranking ranking;
  table[threadIdx.x * gridDim.x + blockIdx.x] = ranking.count(Keys(pass.in, pass.count, blockIdx.x), pass.number);
}

// A block scans one row. Each entry then holds the number of keys with that digit in all earlier tiles.
__global__ void __launch_bounds__(threads) scan_rows(Pass pass, unsigned* table, unsigned tiles) {
  unsigned* row = table + size_t{blockIdx.x} * tiles;
  __shared__ unsigned so_far;
  if (threadIdx.x == 0) so_far = 0;
  for (unsigned tile = threadIdx.x; tile - threadIdx.x < tiles; tile += threads) {
    const unsigned own = tile < tiles ? row[tile] : 0;
    unsigned before = sum_before(own);
    before += so_far;
    if (tile < tiles) row[tile] = before;
    __syncthreads();
    if (threadIdx.x == threads - 1) so_far = before + own;
  }
  if (threadIdx.x == threads - 1) pass.totals[blockIdx.x] = so_far;
}

__global__ void __launch_bounds__(threads) direct(Pass pass, const unsigned* table) {
  __shared__ Ranking ranking;
  const Keys tile(pass.in, pass.count, blockIdx.x);
  ranking.count(tile, pass.number);
  ranking.start_at(sum_before(pass.totals[threadIdx.x]) + table[threadIdx.x * gridDim.x + blockIdx.x]);
  ranking.place(tile, pass.number, [&](unsigned place, unsigned key) {
    if (place < pass.count) pass.out[place] = key;
  });
}

// A tile in shared memory, in the order of this pass's digit.
struct SortedTile {
  Ranking ranking;
  unsigned sorted[tile_size];
  unsigned moves[digits];  // from a key's place in `sorted` to its place in the output

  // Thread d gives the tile's count of digit d, and gets the place in `sorted` at which those keys start.
  __device__ unsigned sort(const Keys& tile, unsigned pass, unsigned own) {
    const unsigned start = sum_before(own);
    ranking.start_at(start);
    ranking.place(tile, pass, [&](unsigned place, unsigned key) { sorted[place] = key; });
    return start;
  }

  // Thread d gives the move for digit d.
  __device__ void write(Pass pass, unsigned move) {
    moves[threadIdx.x] = move;
    __syncthreads();
#pragma unroll 8
    for (unsigned first = 0; first < tile_size; first += threads) {
      const unsigned i = first + threadIdx.x, key = sorted[i], place = i + moves[digit_of(key, pass.number)];
      if (place < pass.count) pass.out[place] = key;
    }
  }
};

// A block often waits at a barrier, so an SM needs several. This caps the registers that the compiler may use.
constexpr unsigned blocks_per_sm = 4;

__global__ void __launch_bounds__(threads, blocks_per_sm) sorted_tiles(Pass pass, const unsigned* table) {
  __shared__ SortedTile shared;
  const Keys tile(pass.in, pass.count, blockIdx.x);
  const unsigned earlier = table[threadIdx.x * gridDim.x + blockIdx.x], smaller = sum_before(pass.totals[threadIdx.x]);
  const unsigned start = shared.sort(tile, pass.number, shared.ranking.count(tile, pass.number));
  shared.write(pass, smaller + earlier - start);
}

// The order of the keys doesn't change how many have each digit. So one reading gives the totals of all four passes.
__global__ void __launch_bounds__(threads) count_all(const unsigned* in, unsigned count, unsigned* totals) {
  __shared__ unsigned counts[passes][digits];
  for (auto& of_pass : counts) of_pass[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned index = blockIdx.x; index * tile_size < count; index += gridDim.x) {
    const Keys tile(in, count, index);
#pragma unroll 1
    for (unsigned pass = 0; pass < passes; ++pass) tile.count_digits(pass, counts[pass]);
  }
  __syncthreads();
  for (unsigned pass = 0; pass < passes; ++pass)
    atomicAdd(&totals[pass * digits + threadIdx.x], counts[pass][threadIdx.x]);
}

// Thread d adds up the earlier tiles' counts of digit d, nearest first, until it finds a running count. It loads
// several statuses at a time, so that it waits for memory once for all of them.
__device__ unsigned count_before(int tile, Status (*statuses)[digits]) {
  constexpr int window = 8;
  unsigned sum = 0;
  for (int nearest = tile - 1;; nearest -= window) {
    Status seen[window];
#pragma unroll
    for (int i = 0; i < window; ++i) {
      seen[i] = nearest - i >= 0 ? load_status(statuses[nearest - i][threadIdx.x]) : running_count;
    }
#pragma unroll
    for (int i = 0; i < window; ++i) {
      while (seen[i] == not_ready) seen[i] = load_status(statuses[nearest - i][threadIdx.x]);
      sum += seen[i] & largest_count;
      if (seen[i] >= running_count) return sum;
    }
  }
}

__global__ void __launch_bounds__(threads, blocks_per_sm)
    one_sweep(Pass pass, unsigned* tiles_started, Status (*statuses)[digits]) {
  // Blocks may start in any order. Each takes the next tile as it starts, so it waits only for blocks that are running.
  __shared__ SortedTile shared;
  __shared__ int index;
  if (threadIdx.x == 0) index = static_cast<int>(atomicAdd(tiles_started, 1));
  const unsigned smaller = sum_before(pass.totals[threadIdx.x]);  // its barrier also shares `index`

  const Keys tile(pass.in, pass.count, index);
  const unsigned own = shared.ranking.count(tile, pass.number);
  store_status(statuses[index][threadIdx.x], own_count | own);
  const unsigned start = shared.sort(tile, pass.number, own);  // meanwhile, the earlier tiles publish their counts
  const unsigned earlier = count_before(index, statuses);
  store_status(statuses[index][threadIdx.x], running_count | (earlier + own));
  shared.write(pass, smaller + earlier - start);
}

std::vector<unsigned> random_keys(size_t count, size_t random_bits) {
  std::vector<unsigned> values = sd::random_values<unsigned>(count);
  for (unsigned& value : values) value &= (uint64_t{1} << random_bits) - 1;
  return values;
}

void lesson(sd::Run& run) {
  const unsigned count = run.value(keys), tiles = sd::divide_rounding_up(count, tile_size);
  std::vector<unsigned> input = random_keys(count, run.value(bits));
  const sd::DeviceBuffer<unsigned> in(input), spare(count), out(count);
  const std::vector<unsigned> expected = reference(std::move(input));
  sd::Run::expect("the reference is in order", std::is_sorted(expected.begin(), expected.end()));

  // One sweep uses the table for its statuses, and has one more word after it for the count of tiles started.
  const sd::DeviceBuffer<unsigned> totals(size_t{passes} * digits), table(size_t{tiles} * digits + 1);
  const auto pass_number = [&](unsigned number) {  // the keys go from `in` to `spare`, `out`, `spare` and `out`
    const unsigned* from = number % 2 == 0 ? out : spare;
    return Pass{number == 0 ? in : from, number % 2 == 0 ? spare : out, count, number,
                totals + size_t{number} * digits};
  };
  const auto counting_each_pass = [&](auto move_keys) {
    for (unsigned number = 0; number < passes; ++number) {
      const Pass pass = pass_number(number);
      count_tiles<<<tiles, threads>>>(pass, table);
      scan_rows<<<digits, threads>>>(pass, table, tiles);
      move_keys<<<tiles, threads>>>(pass, table);
    }
  };
  const unsigned counting_blocks = std::min(tiles, sd::blocks_that_fit(count_all, threads));
  const auto counting_once = [&] {
    CUDA_CHECK(cudaMemsetAsync(totals, 0, totals.bytes()));
    count_all<<<counting_blocks, threads>>>(in, count, totals);
    for (unsigned number = 0; number < passes; ++number) {
      CUDA_CHECK(cudaMemsetAsync(table, 0, table.bytes()));
      one_sweep<<<tiles, threads>>>(pass_number(number), table + (table.size() - 1),
                                    reinterpret_cast<Status(*)[digits]>(table.get()));
    }
  };
  const auto poison = [&] {
    spare.poison();
    out.poison();
  };
  sd::Benchmark(run, in.bytes() + out.bytes())
      .version("direct", [&] { counting_each_pass(direct); })
      .version("sorted tiles", [&] { counting_each_pass(sorted_tiles); })
      .version("one sweep", counting_once)
      .peer("CUB", [&] { return cub_sort(in, out, count); })
      .check_and_time(poison, [&](const std::string& version) { run.expect_equal(version, out.to_host(), expected); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
