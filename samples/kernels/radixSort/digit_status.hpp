// The word through which a block tells later blocks how many keys with one digit it has.
#pragma once

// The top two bits say what the other 30 hold. Since they share one word, no reader can see one without the other.
using Status = unsigned;
constexpr Status not_ready = 0;
constexpr Status own_count = 1U << 30;      // the count in this tile alone
constexpr Status running_count = 2U << 30;  // the count in this tile and all before it
constexpr unsigned largest_count = own_count - 1;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#include <cuda/atomic>

// The relaxed order is enough, because a status says nothing about any other memory.
using AtomicStatus = cuda::atomic_ref<Status, cuda::thread_scope_device>;
__device__ inline Status load_status(Status& word) { return AtomicStatus(word).load(cuda::memory_order_relaxed); }
__device__ inline void store_status(Status& word, Status value) {
  AtomicStatus(word).store(value, cuda::memory_order_relaxed);
}

#else  // Maxwell GPUs have no <cuda/atomic>.
__device__ inline Status load_status(Status& word) { return atomicAdd(&word, 0); }
__device__ inline void store_status(Status& word, Status value) { atomicExch(&word, value); }
#endif
