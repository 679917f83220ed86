// Rounds weights to 4 bits. A weight becomes (code - 8) * scale, and each group of 32 shares one FP16 scale.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <cuda_fp16.h>

struct QuantizedRow {
  static constexpr unsigned group_size = 32;

  std::vector<unsigned> words;  // 8 codes in each, from the lowest bits up
  std::vector<half> scales;

  explicit QuantizedRow(const std::vector<half>& row) : words(row.size() / 8) {
    const std::vector<float> weights(row.begin(), row.end());
    for (size_t first = 0; first < weights.size(); first += group_size) {
      // The codes reach -8 but only +7. So the weight that is furthest from 0 gets -8, whatever its sign.
      const float extreme = *std::max_element(&weights[first], &weights[first] + group_size,
                                              [](float a, float b) { return std::abs(a) < std::abs(b); });
      const float scale = __half2float(scales.emplace_back(extreme / -8));
      for (size_t i = first; i < first + group_size; ++i) {
        const float level = scale == 0 ? 0 : std::clamp(std::rint(weights[i] / scale), -8.0F, 7.0F);
        words[i / 8] |= static_cast<unsigned>(level + 8) << i % 8 * 4;
      }
    }
  }

  std::vector<float> weights() const {
    const std::vector<float> wide_scales(scales.begin(), scales.end());
    std::vector<float> weights(words.size() * 8);
    for (size_t i = 0; i < weights.size(); ++i) {
      weights[i] = (static_cast<float>(words[i / 8] >> i % 8 * 4 & 15) - 8) * wide_scales[i / group_size];
    }
    return weights;
  }
};
