// Matrices of 8-bit integers with a scale for each row, and the host's check of their product.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <shakedown/matrices.hpp>
#include <shakedown/resources.hpp>

// An element stands for its value times its row's scale.
struct Quantized {
  size_t pitch;
  std::vector<int8_t> values;
  std::vector<float> scales;

  // Normal random numbers, padded with zeros up to `padded_rows` x `padded_depth`.
  Quantized(size_t rows, size_t depth, size_t padded_rows, size_t padded_depth)
      : pitch(padded_depth), values(padded_rows * pitch), scales(padded_rows) {
    std::mt19937 engine(shakedown::random_values<uint32_t>(1)[0]);
    std::normal_distribution<float> normal;
    std::vector<float> reals(depth);
    for (size_t row = 0; row < rows; ++row) {
      for (float& real : reals) real = normal(engine);
      set_row(row, reals);
    }
  }

  void set_row(size_t row, const std::vector<float>& reals) {
    float largest = 0;
    for (const float real : reals) largest = std::max(largest, std::abs(real));
    const float scale = largest > 0 ? largest / 127 : 1;
    for (size_t k = 0; k < reals.size(); ++k)
      values[row * pitch + k] = static_cast<int8_t>(std::lround(reals[k] / scale));
    scales[row] = scale;
  }
};

// Integer sums are exact, and the host rounds the two products with the scales as the GPU does. So there is no
// tolerance.
class ProductCheck {
 public:
  // It covers every element of C, or random ones where that would take the host more than 2^28 multiplications.
  ProductCheck(const Quantized& a, const Quantized& b, shakedown::Shape given) {
    const size_t elements = given.rows * given.columns, count = std::min(elements, (size_t{1} << 28) / given.depth);
    const std::vector<uint32_t> picks = shakedown::random_values<uint32_t>(count < elements ? count : 0);
    for (size_t i = 0; i < count; ++i) {
      const size_t element = picks.empty() ? i : picks[i] % elements;
      const size_t row = element / given.columns, column = element % given.columns;
      const int8_t *from_a = &a.values[row * a.pitch], *from_b = &b.values[column * b.pitch];
      int sum = 0;
      for (size_t k = 0; k < given.depth; ++k) sum += from_a[k] * from_b[k];
      places_.push_back(row * b.scales.size() + column);
      expected_.push_back(static_cast<float>(sum) * (a.scales[row] * b.scales[column]));
    }
  }

  void check(shakedown::Run& run, const std::string& version, const std::vector<float>& c) const {
    std::vector<float> actual(places_.size());
    std::transform(places_.begin(), places_.end(), actual.begin(), [&](size_t place) { return c[place]; });
    run.expect_equal(version, actual, expected_);
    if (std::any_of(c.begin(), c.end(), [](float value) { return std::isnan(value); })) {
      shakedown::Run::expect(version + " wrote all of C", false);
    }
  }

 private:
  std::vector<size_t> places_;
  std::vector<float> expected_;
};
