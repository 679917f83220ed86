// The two products of attention for 16 keys, on tensor cores, straight from the registers that the loads filled.
// A warp is 8 quads of 4 lanes. threadIdx.x is the lane.
#pragma once

#include <cstring>

#include "attention_problem.hpp"

constexpr unsigned tile_keys = 16;

inline __device__ unsigned quad() { return threadIdx.x / 4; }
inline __device__ unsigned place() { return threadIdx.x % 4; }  // in the quad

// Adds A (16 x 16) times B (16 x 8) to a warp's sums. Each register of `a` and `b` holds two FP16 values.
// Quad q gives row q of A in a.x and a.z, row q + 8 in a.y and a.w, and column q of B. Lanes in the same place hold
// the terms that meet. A lane gets columns 2 * place and 2 * place + 1: of row q in x and y, of row q + 8 in z and w.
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

// Elements 8 * piece to 8 * piece + 7 of a vector. Nothing is read twice, so the caches may evict it first.
inline __device__ uint4 load_piece(const half* vectors, size_t vector, unsigned piece) {
  return __ldcs(reinterpret_cast<const uint4*>(vectors + vector * head_size) + piece);
}

// Eight queries or keys, one in each quad.
struct EightVectors {
  uint4 pieces[4];

  __device__ EightVectors(const half* vectors, unsigned of_my_quad) {
    for (unsigned i = 0; i < 4; ++i) pieces[i] = load_piece(vectors, of_my_quad, 4 * i + place());
  }
};

// The scores of the quad's query with keys 2 * place and 2 * place + 1. Rows 8 to 15 of A are not needed.
inline __device__ float2 scores_of(const EightVectors& queries, const EightVectors& keys) {
  float4 sums{};
  for (unsigned i = 0; i < 4; ++i) {
    const uint4 query = queries.pieces[i], key = keys.pieces[i];
    multiply_add(sums, {query.x, 0, query.y, 0}, {key.x, key.y});
    multiply_add(sums, {query.z, 0, query.w, 0}, {key.z, key.w});
  }
  return {sums.x * score_scale, sums.y * score_scale};
}

// Which of a tile's keys a lane's score j belongs to, for j from 0 to 3.
inline __device__ unsigned key_of_score(unsigned j) { return j / 2 * 8 + 2 * place() + j % 2; }

// Sixteen values. A lane holds pieces `quad` and `quad + 8` of the four whose scores it has.
struct SixteenValues {
  uint4 pieces[2][4];

  __device__ SixteenValues(const half* values, unsigned first, unsigned last) {
    for (unsigned j = 0; j < 4; ++j) {
      const unsigned key = min(first + key_of_score(j), last);
      for (unsigned side = 0; side < 2; ++side) pieces[side][j] = load_piece(values, key, 8 * side + quad());
    }
  }
};

// The weighted sums of the values. A lane holds 16 elements for each of the heads 2 * place and 2 * place + 1.
struct WeightedSums {
  float4 pairs[8] = {};  // two neighbouring elements: x and z of the first head, y and w of the second

  static __device__ unsigned first_element(unsigned pair) { return pair / 4 * 64 + 8 * quad() + pair % 4 * 2; }

  // Each lane gives the factor for its quad's head.
  __device__ void scale(float factor) {
    const float first = __shfl_sync(~0U, factor, 8 * place()), second = __shfl_sync(~0U, factor, 8 * place() + 4);
    for (float4& sums : pairs) sums = {sums.x * first, sums.y * second, sums.z * first, sums.w * second};
  }

  // A is the values, with a row for each element, and B is the weights, with a column for each head.
  __device__ void add(const SixteenValues& values, const float (&weights)[4]) {
    const half2 rounded[2] = {__floats2half2_rn(weights[0], weights[1]), __floats2half2_rn(weights[2], weights[3])};
    uint2 b;
    memcpy(&b, static_cast<const void*>(rounded), sizeof b);
    // A register holds two elements of one key, and A needs one element of two keys.
    const auto transposed = [](unsigned key0, unsigned key1, unsigned key2, unsigned key3) {
      constexpr unsigned lower_halves = 0x5410, upper_halves = 0x7632;
      return uint4{__byte_perm(key0, key1, lower_halves), __byte_perm(key0, key1, upper_halves),
                   __byte_perm(key2, key3, lower_halves), __byte_perm(key2, key3, upper_halves)};
    };
    for (size_t side = 0; side < 2; ++side) {
      const uint4* of = values.pieces[side];
      multiply_add(pairs[4 * side], transposed(of[0].x, of[1].x, of[2].x, of[3].x), b);
      multiply_add(pairs[4 * side + 1], transposed(of[0].y, of[1].y, of[2].y, of[3].y), b);
      multiply_add(pairs[4 * side + 2], transposed(of[0].z, of[1].z, of[2].z, of[3].z), b);
      multiply_add(pairs[4 * side + 3], transposed(of[0].w, of[1].w, of[2].w, of[3].w), b);
    }
  }
};
