// The model's arithmetic on the host, written as its definition reads.
#pragma once

#include <vector>

#include <shakedown/compare.hpp>

#include "model.hpp"

// The logits after each of `tokens`, which follow `cached` earlier ones. `cache` has room for `positions` in all.
// With `quantized`, the matrices are first rounded to 4 bits.
std::vector<std::vector<float>> reference_logits(const Model& model, bool quantized,
                                                 const std::vector<unsigned>& tokens, const std::vector<half>& cache,
                                                 size_t cached, size_t positions);

// The GPU adds in FP32 and the host in FP64, so now and then they round a key or a value to different FP16 numbers.
// Allow one such step, 2^-10, of the largest logit.
shakedown::Tolerance rounding_of(const std::vector<float>& logits);
