// Runs your answer and marks it. You need not read or change this file.
#pragma once

#include "../../../marking_speed.hpp"

void process_all(const unsigned* in, unsigned* out, size_t count);

template <int first_shift, int second_shift>
__host__ __device__ unsigned scramble(unsigned x) {
  for (int round = 0; round < 400; ++round) {
    x ^= x << first_shift;
    x ^= x >> second_shift;
  }
  return x;
}

__host__ __device__ inline unsigned process(unsigned kind, unsigned item) {
  if (kind == 0) return scramble<13, 17>(item);
  if (kind == 1) return scramble<5, 9>(item);
  return scramble<7, 11>(item);
}

namespace marker {

__global__ void one_kind_only(const unsigned* in, unsigned* out) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  out[i] = process(0, in[i]);
}

inline void check(size_t count, bool timed = false) {
  constexpr unsigned different_items = 256;
  unsigned results[3][different_items];
  for (unsigned i = 0; i < 3 * different_items; ++i) results[i % 3][i / 3] = process(i % 3, i / 3);

  std::vector<unsigned> items = marking::random_numbers<unsigned>(count, different_items);
  const marking::Array<unsigned> in(items), out(count);
  for (size_t i = 0; i < count; ++i) items[i] = results[i % 3][items[i]];
  const auto answer = [&] { process_all(in, out, count); };
  answer();
  out.expect("out", items);
  if (!timed) return;
  marking::expect_speed(answer, 0.8, "with items of one kind", [&] { one_kind_only<<<count / 256, 256>>>(in, out); });
  marking::expect_count(answer, marking::Count::active_lanes, 0.8 * 32);
}

}  // namespace marker

int main(int argc, char** argv) {
  marking::start();
  for (const int count : {192, 1000, 2, 100'003}) marker::check(count);
  if (marking::should_time(argc, argv)) marker::check(marking::simulated ? 1 << 14 : 1 << 22, /*timed*/ true);
  return marking::finish();
}
