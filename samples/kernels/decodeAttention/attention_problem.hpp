// The shape of one layer's attention, and its result as the host computes it.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <cuda_fp16.h>

constexpr unsigned head_size = 128;
constexpr unsigned group_size = 4;                   // query heads that share one head of the cache
constexpr float score_scale = 0.08838834764831845F;  // 1 / sqrt(head_size)

struct Layer {
  const half* queries;  // [cache_heads * group_size][head_size]
  const half* keys;     // [cache_heads][length][head_size]
  const half* values;   // the same
  unsigned cache_heads, length;
};

// Appends each query head's result to `out`. A double holds exp(score) for this sample's inputs, so the reference
// needs no largest score.
inline void reference(const Layer& layer, std::vector<float>& out) {
  const size_t head_values = size_t{layer.length} * head_size;
  for (size_t cache_head = 0; cache_head < layer.cache_heads; ++cache_head) {
    const size_t first = cache_head * head_values, end = first + head_values;
    const std::vector<float> keys(layer.keys + first, layer.keys + end);
    const std::vector<float> values(layer.values + first, layer.values + end);
    for (size_t head = cache_head * group_size; head < (cache_head + 1) * group_size; ++head) {
      const std::vector<float> query(layer.queries + head * head_size, layer.queries + (head + 1) * head_size);
      std::vector<double> sums(head_size);
      double total = 0;
      for (size_t key = 0; key < head_values; key += head_size) {
        double score = 0;
        for (size_t i = 0; i < head_size; ++i) score += double{query[i]} * keys[key + i];
        const double weight = std::exp(score * score_scale);
        total += weight;
        for (size_t i = 0; i < head_size; ++i) sums[i] += weight * values[key + i];
      }
      for (const double sum : sums) out.push_back(static_cast<float>(sum / total));
    }
  }
}
