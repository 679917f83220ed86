// The PTX instructions that the kernels use. The matrix product needs compute capability 8.0.
#pragma once

#include <cuda_runtime.h>

// (bits & mask) | added, in one instruction. The last operand is the truth table of that expression.
inline __device__ unsigned mask_and_set(unsigned bits, unsigned mask, unsigned added) {
  unsigned result = 0;
  asm("lop3.b32 %0, %1, %2, %3, 0xea;" : "=r"(result) : "r"(bits), "r"(mask), "r"(added));
  return result;
}

// Adds A (16 x 16) times B (16 x 8) to a warp's sums. Each register of `a` and `b` holds two FP16 values.
// Lane t gives four values of row t / 4 in a.x and a.z, and four of row t / 4 + 8 in a.y and a.w. They meet the four
// values in `b` of the lanes with the same t % 4. The lane's sums are x and y for the first row, z and w for the other.
inline __device__ void multiply_add(float4& sums, uint4 a, uint2 b) {
  // The sample is compiled for older GPUs too, where it is waived before any kernel runs.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
  __trap();
#endif
}
