// Checks in device code, which count their passes and failures for the host to read.
#pragma once

#include <cstdio>

struct Tally {
  unsigned passed, failed;
};

#define CHECK(condition)                                                                  \
  do {                                                                                    \
    const bool holds = (condition);                                                       \
    if (atomicAdd(holds ? &tally->passed : &tally->failed, 1) < 3 && !holds) {            \
      printf("%s:%d: thread %u fails %s\n", __FILE__, __LINE__, threadIdx.x, #condition); \
    }                                                                                     \
  } while (false)

// Each launches its kernels.
void check_language(Tally* tally);
void check_groups(Tally* tally);
void check_grid(Tally* tally, bool cooperative);
void check_atomics(Tally* tally);
void check_copies(Tally* tally);
void check_matrices(Tally* tally);

// Device code and data that lie in another file than their users.
__device__ int triple(int value);
extern __device__ int elsewhere;

template <class T>
T* zeroed(size_t count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}
