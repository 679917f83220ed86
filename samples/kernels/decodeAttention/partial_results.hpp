// Attention over some of the keys, and how such parts merge into attention over all of them.
#pragma once

#include <cfloat>

#include "attention_problem.hpp"

// One query head's result so far. Each key's weight is exp(score - largest).
struct Partial {
  float largest;          // score
  float total;            // of the weights
  float sums[head_size];  // of the values, each times its weight
};

// Before the first key. It is not -INFINITY, because infinity minus infinity is NaN.
constexpr float no_score = -FLT_MAX;

// The same, for one of the head's 128 elements.
struct Element {
  float largest = no_score, total = 0, sum = 0;

  __device__ void merge(const Element& other) {
    const float grown = fmaxf(largest, other.largest);
    const float mine = __expf(largest - grown), theirs = __expf(other.largest - grown);
    *this = {grown, total * mine + other.total * theirs, sum * mine + other.sum * theirs};
  }

  __device__ void store(Partial& to, unsigned i) const {
    to.sums[i] = sum;
    if (i != 0) return;
    to.largest = largest;
    to.total = total;
  }
};

// Merges element i of parts[first], parts[first + step] and so on. It loads a batch of them before it uses the first.
// A warp's lanes must call it together, for the same parts.
template <unsigned batch>
__device__ Element merge_parts(const Partial* parts, unsigned count, unsigned i, unsigned first = 0,
                               unsigned step = 1) {
  Element merged;
  for (; first < count; first += batch * step) {
    Element loaded[batch];
    for (unsigned j = 0; j < batch; ++j) {
      const unsigned part = first + j * step;
      if (part < count) loaded[j] = {parts[part].largest, parts[part].total, parts[part].sums[i]};
    }
    __syncwarp();  // Without this, the compiler saves registers by putting each load off until its use.
    for (const Element& element : loaded) merged.merge(element);
  }
  return merged;
}
