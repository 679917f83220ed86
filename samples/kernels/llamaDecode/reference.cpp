#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "quantize.hpp"

namespace {

using Vector = std::vector<double>;
using Vectors = std::vector<Vector>;  // one for each token, so that each weight is read only once

Vector weights_of(const Tensor& tensor, size_t row, bool quantized) {
  const std::vector<half> halves = tensor.row(row);
  const auto weights = quantized ? QuantizedRow(halves).weights() : std::vector<float>(halves.begin(), halves.end());
  return {weights.begin(), weights.end()};
}

double dot(const double* a, const double* b, size_t count) { return std::transform_reduce(a, a + count, b, 0.0); }

Vectors multiply(const Tensor& matrix, const Vectors& in, bool quantized) {
  Vectors out(in.size(), Vector(matrix.rows));
  for (size_t row = 0; row < matrix.rows; ++row) {
    const Vector weights = weights_of(matrix, row, quantized);
    for (size_t t = 0; t < in.size(); ++t) out[t][row] = dot(weights.data(), in[t].data(), matrix.columns);
  }
  return out;
}

Vectors rms_norm(Vectors vectors, const Tensor& norm, double epsilon) {
  const Vector gains = weights_of(norm, 0, /*quantized=*/false);
  for (Vector& x : vectors) {
    const double root = std::sqrt(dot(x.data(), x.data(), x.size()) / norm.columns + epsilon);
    for (size_t i = 0; i < x.size(); ++i) x[i] *= gains[i] / root;
  }
  return vectors;
}

void add(Vectors& sums, const Vectors& terms) {
  for (size_t t = 0; t < sums.size(); ++t) {
    for (size_t i = 0; i < sums[t].size(); ++i) sums[t][i] += terms[t][i];
  }
}

// Rotates element i of each head with element i + head_size / 2. transformers rounds the angle to FP32, so this does.
void rotate(Vector& heads, const Config& config, size_t position) {
  const size_t pairs = config.head_size / 2;
  for (size_t first = 0; first < heads.size(); first += config.head_size) {
    for (size_t i = 0; i < pairs; ++i) {
      const double angle = static_cast<float>(position) * config.frequencies[i];
      const double x = heads[first + i], y = heads[first + i + pairs];
      heads[first + i] = x * std::cos(angle) - y * std::sin(angle);
      heads[first + i + pairs] = y * std::cos(angle) + x * std::sin(angle);
    }
  }
}

// Appends one head's result to `out`.
void attend(const double* query, const double* keys, const double* values, size_t length, size_t size, Vector& out) {
  Vector weights(length);
  for (size_t k = 0; k < length; ++k) weights[k] = dot(query, keys + k * size, size) / std::sqrt(size);
  const double largest = *std::max_element(weights.begin(), weights.end());
  for (double& weight : weights) weight = std::exp(weight - largest);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (size_t i = 0; i < size; ++i) {
    double sum = 0;
    for (size_t k = 0; k < length; ++k) sum += weights[k] * values[k * size + i];
    out.push_back(sum / total);
  }
}

Vectors attention(const Config& config, Vectors queries, Vectors keys, const Vectors& values, const half* layer_cache,
                  size_t cached, size_t positions) {
  const size_t size = config.head_size, values_start = layer_cache_size(config, positions) / 2;
  Vector cache(2 * values_start);
  std::transform(layer_cache, layer_cache + cache.size(), cache.begin(), [](half x) { return __half2float(x); });
  const auto as_cached = [](double x) { return __half2float(__float2half(static_cast<float>(x))); };

  Vectors out(queries.size());
  for (size_t t = 0; t < queries.size(); ++t) {
    const size_t position = cached + t;
    rotate(queries[t], config, position);
    rotate(keys[t], config, position);
    for (size_t i = 0; i < keys[t].size(); ++i) {
      const size_t slot = (i / size * positions + position) * size + i % size;
      cache[slot] = as_cached(keys[t][i]);
      cache[values_start + slot] = as_cached(values[t][i]);
    }
    for (size_t head = 0; head < config.heads; ++head) {
      const double* head_keys = &cache[head / (config.heads / config.cache_heads) * positions * size];
      attend(&queries[t][head * size], head_keys, head_keys + values_start, position + 1, size, out[t]);
    }
  }
  return out;
}

Vectors gated(const Vectors& gates, Vectors values) {
  for (size_t t = 0; t < values.size(); ++t) {
    for (size_t i = 0; i < values[t].size(); ++i) values[t][i] *= gates[t][i] / (1 + std::exp(-gates[t][i]));
  }
  return values;
}

}  // namespace

std::vector<std::vector<float>> reference_logits(const Model& model, bool quantized,
                                                 const std::vector<unsigned>& tokens, const std::vector<half>& cache,
                                                 size_t cached, size_t positions) {
  const Config& config = model.config;
  const auto times = [&](const Tensor& matrix, const Vectors& in) { return multiply(matrix, in, quantized); };

  Vectors x;
  for (const unsigned token : tokens) x.push_back(weights_of(model.embedding, token, quantized));
  const half* layer_cache = cache.data();
  for (const Layer& layer : model.layers) {
    Vectors normed = rms_norm(x, layer.attention_norm, config.epsilon);
    const Vectors attended = attention(config, times(layer.query, normed), times(layer.key, normed),
                                       times(layer.value, normed), layer_cache, cached, positions);
    add(x, times(layer.attention_out, attended));
    normed = rms_norm(x, layer.feed_forward_norm, config.epsilon);
    add(x, times(layer.down, gated(times(layer.gate, normed), times(layer.up, normed))));
    layer_cache += layer_cache_size(config, positions);
  }

  std::vector<std::vector<float>> logits;
  for (const Vector& row : times(model.output, rms_norm(x, model.final_norm, config.epsilon))) {
    logits.emplace_back(row.begin(), row.end());
  }
  return logits;
}

shakedown::Tolerance rounding_of(const std::vector<float>& logits) {
  float largest = 0;
  for (const float logit : logits) largest = std::max(largest, std::abs(logit));
  return {/*relative*/ 0, /*absolute*/ 0x1p-10 * largest};
}
