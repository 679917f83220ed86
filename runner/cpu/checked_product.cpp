#include "cpu/checked_product.hpp"

#include <cstdint>
#include <cstring>
#include <random>

namespace shakedown {
namespace {

using Floats4 [[gnu::vector_size(16)]] = float;

// Twelve independent sums keep the multipliers busy, and fit in x86's sixteen vector registers with their operands.
constexpr std::size_t tile_rows = 4, tile_vectors = 3;

// It is inlined so that it takes on the instruction set of its caller.
template <class Vector>
[[gnu::always_inline]] inline bool tile_is_right(const float* left, const float* right, const float* answer) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
  static_assert(CheckedProduct::rows % tile_rows == 0 && CheckedProduct::columns % (tile_vectors * lanes) == 0);
  Vector sums[tile_rows * tile_vectors] = {};
  for (std::size_t k = 0; k < CheckedProduct::depth; ++k) {
#pragma GCC unroll 12
    for (std::size_t i = 0; i < tile_rows * tile_vectors; ++i) {
      Vector operand;
      std::memcpy(&operand, right + k * CheckedProduct::columns + i % tile_vectors * lanes, sizeof operand);
      sums[i] += left[i / tile_vectors * CheckedProduct::depth + k] * operand;
    }
  }
  decltype(sums[0] != sums[1]) differs = {};  // A NaN differs from everything.
#pragma GCC unroll 12
  for (std::size_t i = 0; i < tile_rows * tile_vectors; ++i) {
    Vector expected;
    std::memcpy(&expected, answer + i / tile_vectors * CheckedProduct::columns + i % tile_vectors * lanes,
                sizeof expected);
    differs |= sums[i] != expected;
  }
  std::int32_t any = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) any |= differs[lane];
  return any == 0;
}

template <class Vector>
[[gnu::always_inline]] inline bool is_right(const CheckedProduct& product) {
  constexpr std::size_t tile_columns = tile_vectors * sizeof(Vector) / sizeof(float);
  for (std::size_t row = 0; row < CheckedProduct::rows; row += tile_rows) {
    for (std::size_t column = 0; column < CheckedProduct::columns; column += tile_columns) {
      if (!tile_is_right<Vector>(&product.left[row * CheckedProduct::depth], &product.right[column],
                                 &product.answer[row * CheckedProduct::columns + column]))
        return false;
    }
  }
  return true;
}

#ifdef __x86_64__
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;
[[gnu::target("avx2,fma")]] bool is_right_with_avx2(const CheckedProduct& product) {
  return is_right<Floats8>(product);
}
[[gnu::target("avx512f,avx512dq")]] bool is_right_with_avx512(const CheckedProduct& product) {
  return is_right<Floats16>(product);
}
#endif

}  // namespace

CheckedProduct::CheckedProduct() {
  // Random operands switch the most transistors. An odd one is never 0, so a wrong partner always shows.
  constexpr std::int32_t largest = 361;
  static_assert(depth * largest * largest < 1 << 24, "a float holds every whole number below 2^24");
  std::minstd_rand random;
  const auto next = [&] {
    return static_cast<float>(2 * static_cast<std::int32_t>(random() % (largest + 1)) - largest);
  };
  for (float& entry : left) entry = next();
  for (float& entry : right) entry = next();
  for (std::size_t i = 0; i < answer.size(); ++i) {
    std::int32_t sum = 0;
    for (std::size_t k = 0; k < depth; ++k) {
      sum += static_cast<std::int32_t>(left[i / columns * depth + k]) *
             static_cast<std::int32_t>(right[k * columns + i % columns]);
    }
    answer[i] = static_cast<float>(sum);
  }
}

bool CheckedProduct::comes_out_right() const {
  asm volatile("" ::: "memory");  // or an optimizer could reuse the last round's result
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq")) return is_right_with_avx512(*this);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return is_right_with_avx2(*this);
#endif
  return is_right<Floats4>(*this);
}

}  // namespace shakedown
