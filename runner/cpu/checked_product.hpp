// The CPU load's arithmetic: a product of float matrices, whose answer is known from integer arithmetic.
#pragma once

#include <array>
#include <cstddef>

namespace shakedown {

// The entries are whole numbers, small enough that every sum is exact, with or without fused multiply-adds.
struct CheckedProduct {
  static constexpr std::size_t rows = 256, depth = 128, columns = 48;  // `right` fits an L1 cache, and all an L2

  CheckedProduct();

  // One round: multiplies with the widest vectors that this CPU has, and compares every sum with `answer`.
  bool comes_out_right() const;

  alignas(64) std::array<float, rows * depth> left;
  alignas(64) std::array<float, depth * columns> right;
  alignas(64) std::array<float, rows * columns> answer;
};

}  // namespace shakedown
