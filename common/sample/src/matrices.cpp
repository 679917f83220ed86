#include <shakedown/matrices.hpp>

#include <cstdint>

#include <shakedown/data.hpp>

namespace shakedown {
namespace {

template <class T>
std::vector<T> whole_numbers(std::size_t count, int lowest, int choices) {
  const std::vector<std::uint8_t> bytes = random_values<std::uint8_t>(count);
  std::vector<T> numbers(count);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = static_cast<T>(lowest + bytes[i] % choices);
  return numbers;
}

std::vector<double> times_vector(const std::vector<float>& matrix, std::size_t rows, std::size_t pitch,
                                 const std::vector<double>& vector) {
  std::vector<double> sums(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < vector.size(); ++i) sums[row] += matrix.at(row * pitch + i) * vector[i];
  }
  return sums;
}

}  // namespace

Product::Product(Shape shape)
    : shape_(shape),
      a_(whole_numbers<float>(shape.rows * shape.depth, -16, 32)),
      b_(whole_numbers<float>(shape.depth * shape.columns, -16, 32)),
      x_(whole_numbers<double>(shape.columns, 1, 256)),
      expected_(times_vector(a_, shape.rows, shape.depth, times_vector(b_, shape.depth, shape.columns, x_))) {}

void Product::check(Run& run, const std::string& what, const std::vector<float>& c, std::size_t pitch) const {
  run.expect_equal(what + ": each row's weighted sum", times_vector(c, shape_.rows, pitch, x_), expected_);
}

}  // namespace shakedown
