// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include "../../../marking.hpp"

void scale_and_add(float factor, const float* x, const float* y, float* out, size_t count);

namespace marker {

inline void check(size_t count) {
  const auto x = marking::random_numbers<float>(count), y = marking::random_numbers<float>(count);
  std::vector<float> expected(count);
  for (size_t i = 0; i < count; ++i) expected[i] = 3 * x[i] + y[i];
  const marking::Array<float> device_x(x), device_y(y), out(count);
  scale_and_add(3, device_x, device_y, out, count);
  out.expect("out", expected);
}

}  // namespace marker

int main() {
  marking::start();
  for (const int count : {1024, 1000, 1, 3'000'003}) marker::check(count);
  return marking::finish();
}
