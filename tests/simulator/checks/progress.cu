#include <cassert>

#include "cases.hpp"

namespace {

// To end early is allowed. To go round the barrier and work on is not.
__global__ void skip_barrier(bool mistake, int* out) {
  if (!mistake && threadIdx.x >= 40) {
    out[threadIdx.x] = 2;
    return;
  }
  if (threadIdx.x < 40) __syncthreads();
  out[threadIdx.x] = 1;
}

__global__ void two_barriers(unsigned limit, int* out) {
  if (threadIdx.x < limit) {
    out[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] += 2;
  } else {
    __syncthreads();
  }
}

__global__ void wait_for_too_many(unsigned threads) { asm volatile("bar.sync 1, %0;" ::"r"(threads)); }

__global__ void count_votes(int* out) {
  const int count = __syncthreads_count(threadIdx.x % 3 == 0);
  if (threadIdx.x == 0) *out = count;
}

__global__ void shuffle_in_half(unsigned mask, int* out) {
  int value = threadIdx.x;
  if (threadIdx.x < 16) value = __shfl_xor_sync(mask, value, 1);
  __syncthreads();
  out[threadIdx.x] = value;
}

__global__ void shuffle_after_return(int distance, int* out) {
  if (threadIdx.x >= 20) return;
  out[threadIdx.x] = __shfl_xor_sync(0xffffffff, 1, distance);
}

// The lanes of one shuffle may come from two places.
__global__ void shuffle_from_both_sides(unsigned odd_mask, int* out) {
  if (threadIdx.x % 2 == 0) {
    out[threadIdx.x] = __shfl_xor_sync(0xffffffff, 10, 1);
  } else {
    out[threadIdx.x] = __shfl_xor_sync(odd_mask, 20, 1) + 1;
  }
}

// A barrier for the whole grid, which works only while all its blocks fit on the GPU.
__global__ void meet(unsigned* arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) {
  }
}

__global__ void halve(unsigned end, unsigned* out) {
  unsigned rounds = 0;
  for (unsigned left = 1024; left != end; left /= 2) ++rounds;
  *out = rounds;
}

__device__ __noinline__ int triangle(int n) { return n == 0 ? 0 : triangle(n - 1) * 2 % 1000 + n; }
__global__ void recurse(int first, int* out) { out[threadIdx.x] = triangle(first + threadIdx.x); }

__global__ void insist(bool mistake) { assert(!mistake); }

__global__ void call_through(int (*const* functions)(int), bool mistake, int* out) {
  *out = (mistake ? functions[0] : triangle)(1);
}

// An instruction fails only if a thread reaches it.
__global__ void use_unknown_instruction(bool mistake) {
  if (mistake) asm volatile("pmevent 1;");
}

}  // namespace

std::vector<Case> progress_cases() {
  return {
      {"barrier_skipped", [](bool mistake) { skip_barrier<<<1, 64>>>(mistake, zeros(64)); }},
      {"different_barriers", [](bool mistake) { two_barriers<<<1, 64>>>(mistake ? 32 : 64, zeros(64)); }},
      {"barrier_for_too_many", [](bool mistake) { wait_for_too_many<<<1, 64>>>(mistake ? 96 : 64); }},
      {"barrier_with_a_count",
       [](bool) {
         int* const count = zeros(1);
         count_votes<<<1, 100>>>(count);
         EXPECT(fetch(count) == 34);
       }},
      {"shuffle_that_lanes_miss", [](bool mistake) { shuffle_in_half<<<1, 32>>>(mistake ? ~0U : 0xffff, zeros(32)); }},
      {"shuffle_outside_its_mask",
       [](bool mistake) { shuffle_in_half<<<1, 32>>>(mistake ? 0xff : 0xffff, zeros(32)); }},
      {"shuffle_from_ended_lane", [](bool mistake) { shuffle_after_return<<<1, 32>>>(mistake ? 4 : 2, zeros(32)); }},
      {"shuffle_with_two_masks",
       [](bool mistake) {
         int* const out = zeros(32);
         shuffle_from_both_sides<<<1, 32>>>(mistake ? 0xfffffffe : 0xffffffff, out);
         EXPECT(fetch(out) == 20 && fetch(out + 1) == 11);
       }},
      {"grid_too_large_to_meet", [](bool mistake) { meet<<<mistake ? 129 : 128, 1>>>(zeros<unsigned>(1)); }},
      {"endless_loop", [](bool mistake) { halve<<<1, 1>>>(mistake ? 3 : 1, zeros<unsigned>(1)); }},
      {"endless_recursion",
       [](bool mistake) {
         int* const out = zeros(32);
         recurse<<<1, 32>>>(mistake ? -1 : 0, out);
         EXPECT(fetch(out + 3) == 11);
       }},
      {"failed_assertion", [](bool mistake) { insist<<<1, 1>>>(mistake); }},
      {"null_function", [](bool mistake) { call_through<<<1, 1>>>(zeros<int (*)(int)>(1), mistake, zeros(1)); }},
      {"unknown_instruction", [](bool mistake) { use_unknown_instruction<<<1, 1>>>(mistake); }},
  };
}
