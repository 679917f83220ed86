// A square matrix in compressed sparse row (CSR) form, two such matrices, and their product with a vector on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <shakedown/data.hpp>

// In device memory. The nonzeros of row r are those from starts[r] up to starts[r + 1].
struct Csr {
  int rows, nonzeros;
  const int* starts;
  const int* columns;
  const float* values;
};

struct HostCsr {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<float> values;

  int rows() const { return static_cast<int>(starts.size()) - 1; }
  int nonzeros() const { return static_cast<int>(columns.size()); }
};

// Whole numbers from -8 to 8, and never 0. A float holds every partial sum of a row of such products, in whatever order
// they are added. So the check needs no tolerance, and one lost product always shows.
constexpr int longest_row = 100'000;

inline std::vector<float> small_whole_numbers(size_t count) {
  std::vector<float> numbers;
  numbers.reserve(count);
  for (const uint8_t bits : shakedown::random_values<uint8_t>(count)) {
    numbers.push_back(static_cast<float>(bits < 128 ? 1 + bits % 8 : -1 - bits % 8));
  }
  return numbers;
}

// The seven diagonals of a simulation on a cubic grid, where a point depends on itself and on its six neighbors.
inline HostCsr stencil_matrix(size_t about_nonzeros) {
  const int rows = std::max(static_cast<int>(about_nonzeros / 7), 1);
  const int side = std::max(static_cast<int>(std::lround(std::cbrt(rows))), 2);
  HostCsr matrix;
  for (int row = 0; row < rows; ++row) {
    for (const int offset : {-side * side, -side, -1, 0, 1, side, side * side}) {
      if (row + offset >= 0 && row + offset < rows) matrix.columns.push_back(row + offset);
    }
    matrix.starts.push_back(matrix.nonzeros());
  }
  matrix.values = small_whole_numbers(matrix.columns.size());
  return matrix;
}

// Like the links of a social network. The rows' lengths follow a power law, with a median of 10 and a mean near 28.
// Some rows are empty, and the middle one is as long as a row can be.
inline HostCsr uneven_matrix(size_t about_nonzeros) {
  const int rows = std::max(static_cast<int>(about_nonzeros / 28), 1), longest = std::min(rows, longest_row);
  const std::vector<float> from_1_to_2 = shakedown::random_values(rows);
  HostCsr matrix;
  for (int row = 0; row < rows; ++row) {
    auto length = static_cast<int64_t>(std::min<double>(6 * std::pow(2 - from_1_to_2[row], -0.8), longest));
    if (row % 100 == 0) length = 0;
    if (row == rows / 2) length = longest;
    // One random column from each of `length` stretches, so that a row's columns are distinct and in order.
    const std::vector<uint32_t> picks = shakedown::random_values<uint32_t>(length);
    for (int64_t i = 0; i < length; ++i) {
      const int64_t from = i * rows / length, to = (i + 1) * rows / length;
      matrix.columns.push_back(static_cast<int>(from + picks[i] % (to - from)));
    }
    matrix.starts.push_back(matrix.nonzeros());
  }
  matrix.values = small_whole_numbers(matrix.columns.size());
  return matrix;
}

inline std::vector<float> reference(const HostCsr& a, const std::vector<float>& x) {
  std::vector<float> y(a.rows());
  for (int row = 0; row < a.rows(); ++row) {
    for (int i = a.starts[row]; i < a.starts[row + 1]; ++i) y[row] += a.values[i] * x[a.columns[i]];
  }
  return y;
}
