// C++ in device code, and the kinds of memory.
#pragma once

#include <cuda/std/array>

#include "check.cuh"

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ bool is_odd(unsigned n);
__device__ bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
__device__ bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
};
struct Line : Shape {
  __device__ int area() const override { return 0; }
};

__device__ __noinline__ int negate(int value) { return -value; }
__device__ int (*operations[])(int) = {negate, triple};
__constant__ int primes[4];

template <class Function>
__global__ void language(Tally* tally, Function from_host) {
  const int t = threadIdx.x;
  CHECK(fibonacci(t % 2 + 9) == (t % 2 ? 55 : 34));
  CHECK(is_odd(t % 8) == (t % 2 == 1));

  const Shape* const shape = t % 2 ? static_cast<Shape*>(new Square(t)) : new Line;
  CHECK(shape->area() == t % 2 * t * t);
  delete shape;

  CHECK(operations[t % 2](t) == (t % 2 ? 3 * t : -t));
  CHECK(triple(elsewhere) == 15);
  CHECK(from_host(t) == t + 7);
  const cuda::std::array<int, 4> expected{{2, 3, 5, 7}};
  CHECK(primes[t % 4] == expected[t % 4]);

  extern __shared__ int reversed[];
  reversed[blockDim.x - 1 - t] = t;
  CHECK(__syncthreads_count(t % 4 == 0) == 16);
  CHECK(reversed[t] == 63 - t);
  CHECK(__syncthreads_and(t < 64) && !__syncthreads_and(t < 63) && __syncthreads_or(t == 5) && !__syncthreads_or(0));
  CHECK(__isShared(reversed) && __isGlobal(tally) && __isConstant(primes) && __isLocal(&t) && !__isShared(tally));
  CHECK(__cvta_shared_to_generic(__cvta_generic_to_shared(reversed + t)) == reversed + t);

  const dim3 size = blockDim;
  const uint3 index = threadIdx;
  CHECK(size.x == 64 && size.y == 1 && index.x == threadIdx.x && warpSize == 32);
  if (t == 3) printf("printf gives %d %.1f %s %lld\n", t, 0.5f, "text", 1LL << 40);
}

__global__ void warps(Tally* tally) {
  const int t = threadIdx.x;
  CHECK(__shfl_sync(~0U, t + 0.5, 3, 8) == t - t % 8 + 3.5);
  CHECK(__shfl_up_sync(~0U, t, 2, 16) == (t % 16 < 2 ? t : t - 2));
  CHECK(__shfl_down_sync(~0U, -(1LL << 40) * t, 2, 16) == -(1LL << 40) * (t % 16 < 14 ? t + 2 : t));
  CHECK(__shfl_xor_sync(~0U, 1.0f * t, 5) == (t ^ 5));
  CHECK(__ballot_sync(~0U, t % 2) == 0xaaaaaaaa);
  CHECK(__all_sync(~0U, 2) && !__all_sync(~0U, t) && __any_sync(~0U, t) && !__uni_sync(~0U, t));
  CHECK(__match_any_sync(~0U, (t - t % 8) * 0.5) == 0xffU << t / 8 * 8);
  int same = 0;
  CHECK(__match_all_sync(~0U, 4, &same) == ~0U && same && __match_all_sync(~0U, t, &same) == 0 && !same);
  CHECK(__reduce_add_sync(~0U, t) == 496 && __reduce_min_sync(~0U, t - 4) == -4);
  CHECK(__reduce_max_sync(~0U, t - 4U) == ~0U && __reduce_or_sync(~0U, t) == 31);
}

void check_language(Tally* tally) {
  const int values[] = {2, 3, 5, 7};
  cudaMemcpyToSymbol(primes, values, sizeof values);
  cudaMemcpyToSymbol(elsewhere, &values[2], sizeof(int));
  const int offset = 7;
  language<<<1, 64, 64 * sizeof(int)>>>(tally, [=] __device__(int value) { return value + offset; });
  warps<<<1, 32>>>(tally);
}
