// The two clocks that a benchmark can be timed by. docs/performance.md explains the method.
#pragma once

#include <cstddef>

#include <cuda_runtime.h>

namespace shakedown {

struct Clock {
  // The kernel that runs before each reading of the GPU's clock. It is compiled with the sample, and not with the
  // harness, so that it runs on every GPU that the sample runs on. The wall clock has none.
  void (*lead_in)(unsigned* sectors, std::size_t count, unsigned long long nanoseconds) = nullptr;
  cudaStream_t stream = nullptr;
};

// From the call of the work until the device is idle. It is for work whose cost to the host is part of the lesson.
inline constexpr Clock wall_clock{};

inline constexpr std::size_t sector_bytes = 32;  // the L2 cache loads this much at a time

#if defined(__CUDACC__) && !defined(SHAKEDOWN_SIMULATOR)
// Reads `count` sectors, which pushes everything else out of the L2 cache. Writing them would do that too, but the
// timed work would then pay for storing them. Its first thread keeps the stream busy while the host queues that work.
// It waits for a time, and not for a signal from the host, so it ends even if the host is waiting for it.
template <class Word>
__global__ void timing_lead_in(Word* sectors, std::size_t count, unsigned long long nanoseconds) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // No word is zero, but the compiler can't know that, and so keeps the load.
  if (i < count && sectors[i * (sector_bytes / sizeof(Word))] == 0) sectors[0] = 1;
  if (i != 0) return;

  const auto now = [] {
    unsigned long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  const unsigned long long start = now();
  while (now() - start < nanoseconds) {
  }
}

// From an event before the work to an event after it, both in the stream that the work goes into. This is a template
// so that a sample which times nothing gets no kernel from it.
template <class Word = unsigned>
static Clock gpu_clock(cudaStream_t stream = nullptr) {
  return {timing_lead_in<Word>, stream};
}
#else
// Without a kernel there is only the wall clock.
template <class Word = unsigned>
static Clock gpu_clock(cudaStream_t /*stream*/ = nullptr) {
  return wall_clock;
}
#endif

}  // namespace shakedown
