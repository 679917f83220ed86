// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include "../../../marking_speed.hpp"

void scale_rows(const float* in, const float* factors, float* out, size_t rows, size_t columns);

namespace marker {

inline void check(size_t rows, size_t columns, bool timed = false) {
  std::vector<float> values = marking::random_numbers<float>(rows * columns);
  const std::vector<float> factors = marking::random_numbers<float>(rows);
  const marking::Array<float> in(values), device_factors(factors), out(values.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] *= factors[i / columns];
  const auto answer = [&] { scale_rows(in, device_factors, out, rows, columns); };
  answer();
  out.expect("out", values);
  if (!timed) return;
  marking::expect_speed(answer, 0.45, 2 * values.size() * sizeof(float));
  marking::expect_count(answer, marking::Count::sectors, 1.5);
}

}  // namespace marker

int main(int argc, char** argv) {
  marking::start();
  marker::check(3, 1003);
  marker::check(1003, 77);
  if (marking::should_time(argc, argv)) marker::check(marking::large_count() / 8192, 8192, /*timed*/ true);
  return marking::finish();
}
