// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include <climits>

#include "../../../marking_counts.hpp"

void find_max(const int* in, size_t count, int* largest);

namespace marker {

// The largest value is at `position`, and all the values are below `bound`.
inline void check(size_t count, size_t position, int bound) {
  std::vector<int> values = marking::random_numbers<int>(count);
  for (int& value : values) value = bound - 2 - value;
  values[position] = bound - 1;
  const marking::Array<int> in(values), largest(std::vector<int>{INT_MIN});
  find_max(in, count, largest);
  largest.expect("largest", {bound - 1});
  if (count % 256 != 0) return;
  // One lane of each warp is enough to offer the warp's largest value.
  marking::expect_count([&] { find_max(in, count, largest); }, marking::Count::global_atomics, count / 32.0,
                        marking::wrong);
}

}  // namespace marker

int main() {
  marking::start();
  for (size_t lane = 0; lane < 32; ++lane) marker::check(1024, 512 + lane, 5000);
  marker::check(100'003, 100'002, 5000);
  marker::check(1003, 7, -5000);
  marker::check(1003, 7, INT_MIN + 2000);
  return marking::finish();
}
