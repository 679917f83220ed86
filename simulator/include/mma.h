// The warp matrix functions, nvcuda::wmma, on top of the mma.sync instruction.
//
// Lane 4g + t holds these elements, as the PTX manual lays them out for mma.sync:
//   of A and of B        in each strip of 8 rows of A (or columns of B), words t, t + 4 and so on of line g
//   of an accumulator    in each block of 8 by 8, elements 2t and 2t + 1 of row g
#pragma once

#include <type_traits>

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"

#ifdef __CUDA__
#include "shakedown_sim/mma_instructions.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
using tf32 = __shakedown::Tf32;
}

namespace detail {

template <class T>
using Stored = typename std::conditional<std::is_same<T, precision::tf32>::value, float, T>::type;

template <class T>
constexpr bool has_shape(int m, int n, int k) {
  return std::is_same<T, double>::value            ? m == 8 && n == 8 && k == 4
         : std::is_same<T, precision::tf32>::value ? m == 16 && n == 16 && k == 8
                                                   : m * n == 256 && m >= 8 && n >= 8 && k == 16;
}

// Every lane of the warp must make each call, and sees what the others stored before it.
template <class T>
SHAKEDOWN_DEVICE void begin_access(const T* matrix, unsigned stride, unsigned line_length) {
  const size_t alignment = line_length * sizeof(T) < 16 ? line_length * sizeof(T) : 16;
  __syncwarp();
  __shakedown::require((reinterpret_cast<size_t>(matrix) | stride * sizeof(T)) % alignment == 0,
                       "wmma needs a matrix that is aligned to 32 bytes, and a stride that is a multiple of 16 bytes");
}

// The place in memory of this lane's element `i` of an accumulator with `m` rows.
SHAKEDOWN_DEVICE size_t accumulator_index(int m, int i, size_t stride, layout_t layout) {
  const unsigned row = i / 2 % (m / 8) * 8 + __shakedown::lane() / 4;
  const unsigned column = i / 2 / (m / 8) * 8 + __shakedown::lane() % 4 * 2 + i % 2;
  return layout == mem_row_major ? row * stride + column : column * stride + row;
}

}  // namespace detail

template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment {
  static_assert(std::is_same<Use, accumulator>::value || detail::has_shape<T>(m, n, k),
                "wmma has no such shape for this type, or it is not simulated");

  using element_type = T;
  using storage_element_type = detail::Stored<T>;
  enum {
    num_elements = (std::is_same<Use, matrix_a>::value   ? m * k
                    : std::is_same<Use, matrix_b>::value ? k * n
                                                         : m * n) /
                   32,
    num_storage_elements = num_elements
  };

  alignas(8) storage_element_type x[num_elements];
};

template <class Use, int m, int n, int k, class T, class Layout>
SHAKEDOWN_DEVICE void fill_fragment(fragment<Use, m, n, k, T, Layout>& tile,
                                    const typename fragment<Use, m, n, k, T, Layout>::storage_element_type& value) {
#pragma unroll
  for (int i = 0; i < tile.num_elements; ++i) tile.x[i] = value;
}

template <class Use, int m, int n, int k, class T, class Layout>
SHAKEDOWN_DEVICE void load_matrix_sync(fragment<Use, m, n, k, T, Layout>& tile, const detail::Stored<T>* matrix,
                                       unsigned stride) {
  static_assert(!std::is_same<Use, accumulator>::value, "loading an accumulator needs its layout");
  constexpr bool is_a = std::is_same<Use, matrix_a>::value;
  constexpr bool along_k = is_a == std::is_same<Layout, row_major>::value;
  constexpr int per_word = sizeof(*matrix) < 4 ? 4 / sizeof(*matrix) : 1;
  constexpr int words_per_strip = k / 4 / per_word;
  using Word = typename std::conditional<sizeof(*matrix) == 8, double, unsigned>::type;

  detail::begin_access(matrix, stride, along_k ? k : is_a ? m : n);
#pragma unroll
  for (int word = 0; word < tile.num_elements / per_word; ++word) {
    const size_t line = word / words_per_strip * 8 + __shakedown::lane() / 4;
    const size_t depth = (word % words_per_strip * 4 + __shakedown::lane() % 4) * per_word;
    if constexpr (along_k) {
      __builtin_memcpy(reinterpret_cast<Word*>(tile.x) + word,
                       reinterpret_cast<const Word*>(matrix + line * stride + depth), sizeof(Word));
    } else {
#pragma unroll
      for (int i = 0; i < per_word; ++i) tile.x[word * per_word + i] = matrix[(depth + i) * stride + line];
    }
  }
  __syncwarp();
}

template <int m, int n, int k, class T>
SHAKEDOWN_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, T>& tile, const T* matrix, unsigned stride,
                                       layout_t layout) {
  detail::begin_access(matrix, stride, 8);
#pragma unroll
  for (int i = 0; i < tile.num_elements; ++i) tile.x[i] = matrix[detail::accumulator_index(m, i, stride, layout)];
  __syncwarp();
}

template <int m, int n, int k, class T>
SHAKEDOWN_DEVICE void store_matrix_sync(T* matrix, const fragment<accumulator, m, n, k, T>& tile, unsigned stride,
                                        layout_t layout) {
  detail::begin_access(matrix, stride, 8);
#pragma unroll
  for (int i = 0; i < tile.num_elements; ++i) matrix[detail::accumulator_index(m, i, stride, layout)] = tile.x[i];
  __syncwarp();
}

// One instruction multiplies two strips of A by one of B. Where A has a single strip, that stands in for both.
template <int m, int n, int k, class T, class LayoutA, class LayoutB, class Result, class Addend>
SHAKEDOWN_DEVICE void mma_sync(fragment<accumulator, m, n, k, Result>& d,
                               const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                               const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                               const fragment<accumulator, m, n, k, Addend>& c, bool saturate = false) {
  using Sum = typename std::conditional<std::is_same<Result, Addend>::value, Result, float>::type;
  constexpr int strip = k / 4;  // a lane's elements in one strip
  constexpr int count = m == 8 ? 2 : 4;
  __shakedown::require(!saturate, "mma_sync with saturation is not simulated");
#pragma unroll
  for (int first = 0; first < d.num_elements; first += count) {
    const auto* const upper = a.x + first / 2 % (m / 8) * strip;
    alignas(8) Sum sums[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[i] = static_cast<Sum>(c.x[first + i % count]);
    __shakedown::multiply_add(sums, upper, m == 8 ? upper : upper + strip, b.x + first / 2 / (m / 8) * strip);
#pragma unroll
    for (int i = 0; i < count; ++i) d.x[first + i] = static_cast<Result>(sums[i]);
  }
}

SHAKEDOWN_DEVICE float __float_to_tf32(float value) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return __builtin_bit_cast(float, bits);
}

}  // namespace wmma
}  // namespace nvcuda
#endif
