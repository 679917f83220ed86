// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include "../../../marking_counts.hpp"

void fill(int* numbers);

namespace marker {

inline void check() {
  std::vector<int> expected(1000);
  for (int i = 0; i < 1000; ++i) expected[i] = 3 * i;
  const marking::Array<int> numbers(expected.size());
  fill(numbers);
  numbers.expect("numbers", expected);
  marking::expect_count([&] { fill(numbers); }, marking::Count::threads_per_block, 250, marking::wrong);
}

}  // namespace marker

int main() {
  marking::start();
  marker::check();
  return marking::finish();
}
