// Gives each block of a cluster a small value from every block. The softmax lesson explains this file.
//
// Plain stores and cluster.sync() would do the same, but that barrier is also a fence for all of the GPU's memory. Here
// each value signals its own arrival, to an mbarrier beside it, so only the mbarrier's set-up needs a fence.
#pragma once

#include <cstdint>
#include <cstring>

namespace shakedown {

constexpr unsigned largest_cluster = 8;

#if __CUDA_ARCH__ >= 900
// For all the threads of a cluster, which call start() and then gather(), once each, with a __syncthreads() between,
// so that no thread waits at the mbarrier before thread 0 has set it up.
class ClusterGather {
 public:
  __device__ static void start() {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(barrier())
                   : "memory");
    }
    __cluster_barrier_arrive_relaxed();  // This block has started, and its mbarrier is ready.
  }

  // `value` is the same in all of a block's threads. The result holds the blocks' values, in the order of their ranks.
  // A block that has them all is sent nothing more, so it may end before the others.
  template <class T>
  __device__ static const T* gather(T value, unsigned rank, unsigned blocks) {
    constexpr unsigned bytes = sizeof(T);
    static_assert(bytes % 4 == 0);
    __shared__ T of_rank[largest_cluster];
    __cluster_barrier_wait();  // Every block has started.
    if (threadIdx.x == 0) expect(blocks * bytes);
    if (threadIdx.x < blocks) {
      unsigned words[bytes / 4];
      memcpy(words, &value, bytes);
      for (unsigned i = 0; i < bytes / 4; ++i) send(words[i], address_of(of_rank + rank) + 4 * i, threadIdx.x);
    }
    wait();
    return of_rank;
  }

 private:
  __device__ static unsigned address_of(const void* shared) { return __cvta_generic_to_shared(shared); }

  __device__ static unsigned barrier() {
    __shared__ std::uint64_t state;
    return address_of(&state);
  }

  // Arrives, and makes the mbarrier wait for that many bytes too.
  __device__ static void expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier()), "r"(bytes) : "memory");
  }

  // Stores a word in the block of that rank, where it counts towards that block's mbarrier.
  __device__ static void send(unsigned word, unsigned address, unsigned rank) {
    asm volatile(
        "{ .reg .b32 place, signal; mapa.shared::cluster.u32 place, %1, %3; mapa.shared::cluster.u32 signal, %2, %3;"
        "  st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [place], %0, [signal]; }" ::"r"(word),
        "r"(address), "r"(barrier()), "r"(rank)
        : "memory");
  }

  // The mbarrier is used once, so this waits for its phase 0.
  __device__ static void wait() {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%0], 0;"
        "  @!done bra again; }" ::"r"(barrier())
        : "memory");
  }
};
#endif

}  // namespace shakedown
