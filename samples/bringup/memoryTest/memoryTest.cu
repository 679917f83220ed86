// A memory test fills memory with a pattern, and later checks that the pattern is still there. Here one kernel does
// both: each *sweep* checks the last pattern as it writes the next, so no word is ever overwritten unchecked.
#include <chrono>
#include <cstdint>
#include <thread>

#include <shakedown/sample.hpp>

#include "spare_memory.hpp"
#include "wrong_words.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption mebibytes{"mebibytes", "of memory to test", /*quick*/ 33, /*bench*/ 2048, 1 << 24};
constexpr sd::Option memory{"memory", "test this percentage of the free memory, in place of --mebibytes", 0, 0, 99};
constexpr sd::Option seconds{"seconds", "repeat the patterns for this long", /*quick*/ 0, /*bench*/ 0};
const auto sample = sd::Sample("Test the GPU's memory with patterns, at the speed of a copy")
                        .option(mebibytes, sd::Scale::with_memory)
                        .option(memory)
                        .option(seconds)
                        .when_simulated(mebibytes, 3)
                        .needs_gpu_alone()
                        .timeout(60);

constexpr Word all_bits = ~Word{0};

// A pattern is a function of the address, so nothing has to be stored to check it.
struct Pattern {
  enum class Kind { none, constant, own_address, random };
  Kind kind = Kind::none;
  Word inverted_bits = 0;
  Word seed = 0;

  __device__ Word at(Word address) const {
    Word word = kind == Kind::constant ? 0 : address;
    if (kind == Kind::random) {  // A multiplication spreads each bit upwards, and a shift spreads it downwards.
      word = (word ^ seed) * 0x9e3779b97f4a7c15;
      word = (word ^ word >> 32) * 0xbf58476d1ce4e5b9;
      word ^= word >> 32;
    }
    return word ^ inverted_bits;
  }
  Pattern inverse() const { return {kind, ~inverted_bits, seed}; }
};

// Errors are rare, so this may be slow. It stays out of line to keep the sweep small.
__device__ __noinline__ void record_error(WrongWords* wrong_words, Word address, Word expected, Word found) {
  const Word earlier = atomicAdd(&wrong_words->count, 1);
  if (earlier < WrongWords::most_listed) wrong_words->first[earlier] = {address, expected, found};
  if (earlier >= WrongWords::most_counted) return;  // If all memory is bad, the kernel must still end soon.
  for (int bit = 0; bit < 64; ++bit) {
    if (((expected ^ found) >> bit & 1) != 0) atomicAdd(&wrong_words->by_bit[bit], 1);
  }
}

constexpr unsigned threads = 256, pairs_per_thread = 4;
constexpr size_t block_bytes = size_t{threads} * pairs_per_thread * sizeof(ulonglong2);

__global__ void __launch_bounds__(threads)
    check_and_write(ulonglong2* pairs, Pattern last, Pattern next, bool downwards, WrongWords* wrong_words) {
  const size_t block = downwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  ulonglong2* mine = pairs + block * threads * pairs_per_thread + threadIdx.x;

  if (last.kind != Pattern::Kind::none) {
    // All loads come first, so that they are in flight together.
    ulonglong2 found[pairs_per_thread];
#pragma unroll
    for (size_t i = 0; i < pairs_per_thread; ++i) found[i] = mine[i * threads];
#pragma unroll
    for (size_t i = 0; i < pairs_per_thread; ++i) {
      const auto address = reinterpret_cast<Word>(mine + i * threads);
      const ulonglong2 expected{last.at(address), last.at(address + 8)};
      if (found[i].x != expected.x) record_error(wrong_words, address, expected.x, found[i].x);
      if (found[i].y != expected.y) record_error(wrong_words, address + 8, expected.y, found[i].y);
    }
  }
  // The stores come last, because a store is slow while a load of the same address is still in flight.
#pragma unroll
  for (size_t i = 0; i < pairs_per_thread; ++i) {
    const auto address = reinterpret_cast<Word>(mine + i * threads);
    mine[i * threads] = {next.at(address), next.at(address + 8)};
  }
  if (threadIdx.x == 0) atomicAdd(&wrong_words->bytes_swept, block_bytes);  // so that a sweep that never ran can't pass
}

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

constexpr size_t mib = 1 << 20;
constexpr size_t largest_chunk = 1024 * mib;  // One kernel sweeps one chunk, so kernels stay short on a slow GPU too.

struct FreeMemory {
  size_t bytes;
  size_t spare;  // the part that a test may take
};

FreeMemory free_memory(const sd::Run& run) {
  size_t free = 0, total = 0;
  CUDA_CHECK(cudaMemGetInfo(&free, &total));
  if (!run.gpu().flag(sd::Attribute::integrated)) return {free, free};
  // On an integrated GPU, CUDA counts the page cache as used, and so may call a machine full that is nearly empty.
  const size_t available = std::min<size_t>(available_memory(), total);
  return {available, spare_memory(total, available)};
}

Chunk make_chunk(size_t bytes) {
  Chunk chunk{{}, bytes};
  CUDA_CHECK(cudaMalloc(chunk.pairs.out(), bytes));
  return chunk;
}

// Adds up to `wanted` bytes. It asks what is free before each chunk, since other programs allocate too.
void add_spare_chunks(const sd::Run& run, size_t wanted, std::vector<Chunk>& chunks) {
  for (size_t taken = 0; taken < wanted;) {
    const size_t within_reach = std::min(wanted - taken, free_memory(run).spare / mib * mib);
    if (within_reach == 0) return;
    Chunk chunk{{}, std::min(within_reach, largest_chunk)};
    const cudaError_t status = cudaMalloc(chunk.pairs.out(), chunk.bytes);

    // Linux's figure is an estimate, so the driver may refuse the last of it. Half is enough to go on with.
    if (status == cudaErrorMemoryAllocation && run.gpu().flag(sd::Attribute::integrated) && taken >= within_reach) {
      CUDA_CHECK_FAILS(cudaGetLastError(), cudaErrorMemoryAllocation);
      std::printf("The driver refused the last %s that Linux calls available.\n", sd::size_text(within_reach).c_str());
      return;
    }
    sd::check(status, SHAKEDOWN_CALL_SITE("cudaMalloc(chunk.pairs.out(), chunk.bytes)"));
    taken += chunk.bytes;
    chunks.push_back(std::move(chunk));
  }
}

std::vector<Chunk> allocate(const sd::Run& run) {
  const size_t percent = run.value(memory);
  const size_t wanted = percent == 0 ? run.value(mebibytes) * mib
                                     : sd::divide_rounding_up(free_memory(run).bytes / 100 * percent, mib) * mib;

  // A word that is read from the L2 cache tells nothing about the memory. So every sweep ends with this chunk, which
  // is large enough to push all the others out of the cache.
  int cache_bytes = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, run.device()));
  Chunk spacer = make_chunk(std::min(std::max(4 * (cache_bytes / mib) * mib, 32 * mib), 6 * wanted));

  std::vector<Chunk> chunks;
  if (percent == 0) {
    for (size_t taken = 0; taken < wanted; taken += largest_chunk) {
      chunks.push_back(make_chunk(std::min(wanted - taken, largest_chunk)));
    }
  } else {
    add_spare_chunks(run, wanted - std::min(wanted, spacer.bytes), chunks);
  }
  if (chunks.empty()) sd::fail(sd::Cause::out_of_memory, "too little memory is free to test any of it");
  chunks.push_back(std::move(spacer));
  return chunks;
}

class Tester {
 public:
  explicit Tester(sd::Run& run) : run_(run), chunks_(allocate(run)) {
    for (const Chunk& chunk : chunks_) bytes_ += chunk.bytes;
    std::printf("Testing %s, in %zu allocations.\n", sd::size_text(bytes_).c_str(), chunks_.size());
    run.metric("memory tested", static_cast<double>(bytes_) / mib, "MiB");
  }

  // Checks what the memory holds, and replaces it with `next`.
  void sweep(const char* name, Pattern next, bool downwards = false) {
    const double start = now();
    for (size_t i = 0; i < chunks_.size(); ++i) {
      const bool is_spacer = i + 1 == chunks_.size();
      const Chunk& chunk = chunks_[downwards && !is_spacer ? chunks_.size() - 2 - i : i];
      check_and_write<<<chunk.bytes / block_bytes, threads>>>(chunk.pairs, held_, next, downwards, on_device_);
      CUDA_CHECK(cudaGetLastError());
    }
    wrong_words_ = on_device_.to_host().front();
    const double accesses = held_.kind == Pattern::Kind::none ? 1 : 2;  // The first sweep has nothing to read.
    speeds_.push_back(accesses * static_cast<double>(bytes_) / 1e9 / (now() - start));
    if (wrong_words_.bytes_swept != speeds_.size() * bytes_)
      sd::fail(sd::Cause::wrong_result, "a sweep skipped some memory");
    if (wrong_words_.count > 0 && failed_pattern_.empty()) failed_pattern_ = held_name_;
    held_ = next;
    held_name_ = name;
    // After a rest the GPU's clocks may be low, and that speed must not be taken for a sag.
    if (!has_rested_) run_.progress({{sd::metric_names::throughput, speeds_.back(), "GB/s"}, wrong_values()});
  }

  void leave_alone(double wait_seconds) {
    has_rested_ = true;
    for (const double end = now() + wait_seconds; now() < end && !has_failed();) {
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(end - now(), 1.0)));
      run_.progress({wrong_values()});
    }
  }

  bool has_failed() const { return wrong_words_.count > 0; }

  void give_verdict() {
    run_.metric(sd::metric_names::throughput, sd::median(speeds_), "GB/s");
    run_.metric(sd::metric_names::spread, sd::spread_of(speeds_), "ratio");
    run_.metric(sd::metric_names::wrong_values, wrong_values().value, "");
    if (!sd::simulated) std::printf("%zu sweeps, at a median of %.1f GB/s.\n", speeds_.size(), sd::median(speeds_));
    if (has_failed()) sd::fail(describe(wrong_words_, failed_pattern_, chunks_));
    run_.expect_equal("bytes swept, with no wrong word", &wrong_words_.bytes_swept,
                      std::vector<Word>{speeds_.size() * bytes_});
  }

  // A copy also reads and writes each byte once, so it is the ceiling. This overwrites the pattern.
  void compare_with_a_copy() const {
    char* const first = reinterpret_cast<char*>(chunks_.front().pairs.get());
    const size_t half = chunks_.front().bytes / 2;
    constexpr int copies = 10;
    double best = 0;
    for (int reading = 0; reading < 5; ++reading) {
      const double start = now();
      for (int i = 0; i < copies; ++i) {
        CUDA_CHECK(cudaMemcpyAsync(first + half, first, half, cudaMemcpyDeviceToDevice));
      }
      CUDA_CHECK(cudaDeviceSynchronize());
      best = std::max(best, 2e-9 * copies * static_cast<double>(half) / (now() - start));
    }
    run_.metric(sd::metric_names::ceiling, best, "GB/s");
    run_.metric(sd::metric_names::of_limit, sd::median(speeds_) / best, "ratio");
    std::printf("That is %.2f of a device copy's %.1f GB/s.\n", sd::median(speeds_) / best, best);
  }

 private:
  sd::Metric wrong_values() const {
    return {sd::metric_names::wrong_values, static_cast<double>(wrong_words_.count), ""};
  }

  sd::Run& run_;
  const sd::DeviceBuffer<WrongWords> on_device_{std::vector<WrongWords>(1)};
  const std::vector<Chunk> chunks_;
  size_t bytes_ = 0;
  WrongWords wrong_words_{};
  bool has_rested_ = false;
  Pattern held_;
  std::string held_name_, failed_pattern_;
  std::vector<double> speeds_;
};

Pattern random_pattern() {
  const std::vector<uint32_t> seed = sd::random_values<uint32_t>(2);
  return {Pattern::Kind::random, 0, Word{seed[0]} << 32 | seed[1]};
}

void lesson(sd::Run& run) {
  const auto duration = static_cast<double>(run.value(seconds));
  const double start = now();
  Tester tester(run);

  // Each pattern is followed by its inverse, so that every bit has to hold both a 0 and a 1.
  unsigned round = 0;
  do {
    const Pattern own_address{Pattern::Kind::own_address};
    tester.sweep("own address", own_address);
    tester.sweep("own address", own_address.inverse());

    const Pattern one_bit_in_each_byte{Pattern::Kind::constant, all_bits / 0xff << round++ % 8};
    tester.sweep("moving inversions", one_bit_in_each_byte);
    tester.sweep("moving inversions", one_bit_in_each_byte.inverse());
    tester.sweep("moving inversions", one_bit_in_each_byte, /*downwards=*/true);

    const Pattern random = random_pattern();
    tester.sweep("random", random);
    tester.sweep("random", random.inverse());
  } while (now() - start < 0.75 * duration && !tester.has_failed());

  // The last quarter of the time is for cells that lose their charge. DRAM is refreshed at least every 64 ms.
  const Pattern resting = random_pattern();
  for (const Pattern& pattern : {resting, resting.inverse()}) {
    tester.sweep("left alone", pattern);
    tester.leave_alone(std::max(duration / 8, 0.064));
  }
  tester.sweep("zeros", {Pattern::Kind::constant});  // This one is only there to check the one before.

  tester.give_verdict();
  if (run.bench()) tester.compare_with_a_copy();
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
