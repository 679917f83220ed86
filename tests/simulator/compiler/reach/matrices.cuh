// wmma, against a plain product. The values are small integers, so that every type is exact.
#pragma once

#include <mma.h>

#include "check.cuh"

namespace wmma = nvcuda::wmma;

__device__ int a_at(int row, int depth) { return (row * 3 + depth * 5) % 7 - 3; }
__device__ int b_at(int depth, int column) { return (depth * depth + column * 3) % 11 - 5; }

template <class Layout>
__device__ int place(int row, int column) {
  return std::is_same<Layout, wmma::row_major>::value ? row * 32 + column : column * 32 + row;
}

template <int m, int n, int k, class Input, class Sum, class LayoutA, class LayoutB>
__global__ void multiply(Tally* tally) {
  wmma::fragment<wmma::matrix_a, m, n, k, Input, LayoutA> a;
  wmma::fragment<wmma::matrix_b, m, n, k, Input, LayoutB> b;
  wmma::fragment<wmma::accumulator, m, n, k, Sum> sum;
  using Stored = typename decltype(a)::storage_element_type;
  __shared__ alignas(32) Stored a_tile[32 * 32];
  __shared__ alignas(32) Stored b_tile[32 * 32];
  __shared__ alignas(32) Sum sums[32 * 32];

  for (int i = threadIdx.x; i < 32 * 32; i += 32) {
    a_tile[place<LayoutA>(i / 32, i % 32)] = static_cast<float>(a_at(i / 32, i % 32));
    b_tile[place<LayoutB>(i / 32, i % 32)] = static_cast<float>(b_at(i / 32, i % 32));
    sums[i] = static_cast<float>(i);
  }
  __syncthreads();
  wmma::load_matrix_sync(a, a_tile, 32);
  wmma::load_matrix_sync(b, b_tile, 32);
  wmma::load_matrix_sync(sum, sums, 32, wmma::mem_row_major);
  wmma::mma_sync(sum, a, b, sum);
  wmma::store_matrix_sync(sums, sum, 32, wmma::mem_col_major);
  __syncthreads();
  for (int i = threadIdx.x; i < m * n; i += 32) {
    const int row = i / n, column = i % n;
    int expected = row * 32 + column;
    for (int depth = 0; depth < k; ++depth) expected += a_at(row, depth) * b_at(depth, column);
    CHECK(static_cast<float>(sums[column * 32 + row]) == expected);
  }
}

void check_matrices(Tally* tally) {
  using Rows = wmma::row_major;
  using Columns = wmma::col_major;
  multiply<16, 16, 16, half, float, Rows, Rows><<<1, 32>>>(tally);
  multiply<8, 32, 16, half, half, Columns, Columns><<<1, 32>>>(tally);
  multiply<32, 8, 16, __nv_bfloat16, float, Rows, Columns><<<1, 32>>>(tally);
  multiply<16, 16, 16, signed char, int, Columns, Columns><<<1, 32>>>(tally);
  multiply<16, 16, 8, wmma::precision::tf32, float, Rows, Rows><<<1, 32>>>(tally);
  multiply<8, 8, 4, double, double, Rows, Rows><<<1, 32>>>(tally);
}
