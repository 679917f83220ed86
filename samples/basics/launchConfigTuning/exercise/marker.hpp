// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include "../../../marking_speed.hpp"

void negate(const float* in, float* out, size_t count);

namespace marker {

inline void check(size_t count, bool timed = false) {
  std::vector<float> values = marking::random_numbers<float>(count);
  const marking::Array<float> in(values), out(count);
  for (float& value : values) value = -value;
  const auto answer = [&] { negate(in, out, count); };
  answer();
  out.expect("out", values);
  if (!timed) return;
  marking::expect_speed(answer, 0.7, 2 * count * sizeof(float));
  marking::expect_count(answer, marking::Count::resident_warps, 48);
  marking::expect_count(answer, marking::Count::sectors, 1.5);
}

}  // namespace marker

int main(int argc, char** argv) {
  marking::start();
  for (const int count : {1024, 1003, 1, 100'003}) marker::check(count);
  if (marking::should_time(argc, argv)) marker::check(marking::large_count(), /*timed*/ true);
  return marking::finish();
}
