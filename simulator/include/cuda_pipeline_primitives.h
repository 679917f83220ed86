// Copies from global to shared memory that a thread starts, and waits for later.
#pragma once

#include "cuda_runtime.h"

#ifdef __CUDA__
// The last `zeros` of the bytes are set to zero, and not read.
SHAKEDOWN_DEVICE void __pipeline_memcpy_async(void* shared, const void* global, size_t bytes, size_t zeros = 0) {
  const unsigned to = __cvta_generic_to_shared(shared);
  const size_t from = __cvta_generic_to_global(global);
  const unsigned read = bytes - zeros;
  if (bytes == 16) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(read) : "memory");
  } else if (bytes == 8) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(from), "r"(read) : "memory");
  } else {
    __shakedown::require(bytes == 4, "__pipeline_memcpy_async copies 4, 8 or 16 bytes");
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(read) : "memory");
  }
}

SHAKEDOWN_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// The instruction takes a constant. Beyond 8, this waits for more groups than it was asked to.
SHAKEDOWN_DEVICE void __pipeline_wait_prior(size_t groups_in_flight) {
  switch (groups_in_flight) {
    case 0: asm volatile("cp.async.wait_group 0;" ::: "memory"); break;
    case 1: asm volatile("cp.async.wait_group 1;" ::: "memory"); break;
    case 2: asm volatile("cp.async.wait_group 2;" ::: "memory"); break;
    case 3: asm volatile("cp.async.wait_group 3;" ::: "memory"); break;
    case 4: asm volatile("cp.async.wait_group 4;" ::: "memory"); break;
    case 5: asm volatile("cp.async.wait_group 5;" ::: "memory"); break;
    case 6: asm volatile("cp.async.wait_group 6;" ::: "memory"); break;
    case 7: asm volatile("cp.async.wait_group 7;" ::: "memory"); break;
    default: asm volatile("cp.async.wait_group 8;" ::: "memory"); break;
  }
}
#endif
