// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include "../../../marking_speed.hpp"

void activate(const float* in, float* out, size_t count);

namespace marker {

inline void check(size_t count, bool timed = false) {
  std::vector<float> values = marking::random_numbers<float>(count);
  const marking::Array<float> in(values), out(count);
  for (float& value : values) value = value > 250 ? 2 * value - 500 : 0;
  const auto answer = [&] { activate(in, out, count); };
  answer();
  out.expect("out", values);
  if (!timed) return;
  const size_t bytes = 2 * count * sizeof(float);
  marking::expect_speed(answer, 0.5, bytes);
  marking::expect_count(answer, marking::Count::global_bytes, 1.25 * bytes);
  marking::expect_count(answer, marking::Count::sectors, 1.5);
}

}  // namespace marker

int main(int argc, char** argv) {
  marking::start();
  for (const int count : {1, 100'003}) marker::check(count);
  if (marking::should_time(argc, argv)) marker::check(marking::large_count(), /*timed*/ true);
  return marking::finish();
}
