// The instructions that work on 8-bit integers. A register holds four of those, which are neighbors along the depth.
#pragma once

#include <cuda_runtime.h>

// The sample is compiled for older GPUs too, where it is waived.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800

// Adds 16 products to a sum, four with each instruction.
inline __device__ int add_dot_product(int sum, int4 a, int4 b) {
  return __dp4a(a.w, b.w, __dp4a(a.z, b.z, __dp4a(a.y, b.y, __dp4a(a.x, b.x, sum))));
}

// Loads four matrices of 8 rows of 16 bytes from shared memory, for a whole warp. Thread t points to row t % 8 of
// matrix t / 8. From each matrix, it gets word t % 4 of row t / 4.
inline __device__ uint4 load_matrices(const uint4* mine) {
  uint4 words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(mine))));
  return words;
}

// For a whole warp, 16 x 8 sums grow by (16 x 32) times (32 x 8). Thread t has two neighboring sums in row t / 4, and
// the two that are 8 rows below.
inline __device__ void multiply_add(int4& sums, uint4 a, uint2 b) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums.x), "+r"(sums.y), "+r"(sums.z), "+r"(sums.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

#else
inline __device__ int add_dot_product(int, int4, int4) { return 0; }
inline __device__ uint4 load_matrices(const uint4*) { return {}; }
inline __device__ void multiply_add(int4&, uint4, uint2) {}
#endif
