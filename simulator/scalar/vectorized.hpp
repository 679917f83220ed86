// Straight loops over all 32 lanes, for the instructions that kernels spend their time in.
// Each gives the very bits that the instruction's formula gives, and a test holds them to that.
#pragma once

#include <string_view>
#include <vector>

#include "scalar/scalar.hpp"

namespace shakedown::sim::scalar {

struct VectorizedLoop {
  std::string_view opcodes;  // with spaces between them
  LaneFunction portable;
  LaneFunction with_avx2;  // null on other architectures than x86-64
};

const std::vector<VectorizedLoop>& vectorized_loops();

// Whether this CPU has AVX2 and FMA.
bool has_avx2();

}  // namespace shakedown::sim::scalar
