// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include "../../../marking_speed.hpp"

void count_ages(const unsigned* ages, size_t count, unsigned* counts);

namespace marker {

inline void check(size_t count, bool timed = false) {
  const std::vector<unsigned> ages = marking::random_numbers<unsigned>(count, 100);
  std::vector<unsigned> expected(100);
  for (const unsigned age : ages) ++expected[age];
  const marking::Array<unsigned> in(ages), counts(expected.size());
  const auto answer = [&] { count_ages(in, count, counts); };
  answer();
  counts.expect("counts", expected);
  if (!timed) return;
  marking::expect_speed(answer, 0.4, count * sizeof(unsigned));
  marking::expect_count(answer, marking::Count::global_atomics, count / 8.0);
}

}  // namespace marker

int main(int argc, char** argv) {
  marking::start();
  for (const int count : {1, 1003, 1'000'003}) marker::check(count);
  if (marking::should_time(argc, argv)) marker::check(marking::large_count(), /*timed*/ true);
  return marking::finish();
}
