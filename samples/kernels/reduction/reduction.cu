// Add up many numbers. Each version does more of the adding close to the thread, where it is cheap.
//   atomics       every thread adds its value to the total
//   shared tree   a block halves its values in shared memory until one is left
//   shuffles      a thread first adds many values in a register, and a warp's threads then pass their sums along
//   wide loads    the same, 16 bytes at a time
#include <numeric>

#include <shakedown/sample.hpp>

#include "cub_sum.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers to add", /*quick*/ 1'000'003, /*bench*/ 1 << 28};
const auto sample = sd::Sample("Sum an array: atomics, a shared tree, warp shuffles and wide loads").option(elements);

constexpr unsigned threads = 512;

__device__ size_t thread_index() { return size_t{blockIdx.x} * threads + threadIdx.x; }

__global__ void atomics(const unsigned* in, size_t count, unsigned* total) {
  if (thread_index() < count) atomicAdd(total, in[thread_index()]);
}

__global__ void shared_tree(const unsigned* in, size_t count, unsigned* total) {
  __shared__ unsigned sums[threads];
  sums[threadIdx.x] = thread_index() < count ? in[thread_index()] : 0;
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}

// A shuffle reads a register of another thread in the warp. The mask names those that take part: here, all 32.
__device__ unsigned sum_over_warp(unsigned value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

__device__ void add_block_to_total(unsigned value, unsigned* total) {
  __shared__ unsigned warp_sums[threads / 32];
  value = sum_over_warp(value);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  value = sum_over_warp(threadIdx.x < threads / 32 ? warp_sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, value);
}

__global__ void shuffles(const unsigned* in, size_t count, unsigned* total) {
  unsigned sum = 0;
  for (size_t i = thread_index(); i < count; i += size_t{gridDim.x} * threads) sum += in[i];
  add_block_to_total(sum, total);
}

__global__ void wide_loads(const unsigned* in, size_t count, unsigned* total) {
  const size_t leftover = count / 4 * 4 + thread_index();
  unsigned sum = leftover < count ? in[leftover] : 0;
#pragma unroll 4  // so that the next loads start before the first has come back
  for (size_t i = thread_index(); i < count / 4; i += size_t{gridDim.x} * threads) {
    const uint4 four = reinterpret_cast<const uint4*>(in)[i];
    sum += four.x + four.y + four.z + four.w;
  }
  add_block_to_total(sum, total);
}

void lesson(sd::Run& run) {
  // Unsigned sums wrap around, and come out the same in any order. So one lost value can't hide in a tolerance.
  const size_t count = run.value(elements);
  const std::vector<unsigned> values = sd::random_values<unsigned>(count);
  const std::vector<unsigned> expected{std::accumulate(values.begin(), values.end(), 0U)};
  const sd::DeviceBuffer<unsigned> in(values), total(1);

  const auto sum_with = [&](auto kernel, unsigned blocks) -> sd::Work {
    return [&, kernel, blocks] {
      CUDA_CHECK(cudaMemsetAsync(total, 0, sizeof(unsigned)));
      kernel<<<blocks, threads>>>(in, count, total);
    };
  };
  const unsigned thread_for_each = sd::divide_rounding_up(count, threads);
  const unsigned thread_for_32 = sd::divide_rounding_up(thread_for_each, 32);
  sd::Benchmark(run, in.bytes())
      .version("atomics", sum_with(atomics, thread_for_each))
      .version("shared tree", sum_with(shared_tree, thread_for_each))
      .version("shuffles", sum_with(shuffles, thread_for_32))
      .version("wide loads", sum_with(wide_loads, thread_for_32))
      .peer("CUB", [&] { return cub_sum(in, count, total); })
      .check_and_time([&] { total.poison(); },
                      [&](const std::string& version) { run.expect_equal(version, total.to_host(), expected); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
