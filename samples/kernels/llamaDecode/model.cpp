#include "model.hpp"

#include <cmath>
#include <cstdint>
#include <utility>

#include <shakedown/data.hpp>

Model::Model(Config shape, const Source& source) : config(std::move(shape)) {
  const unsigned hidden = config.hidden, inner = config.feed_forward;
  const unsigned queries = config.heads * config.head_size, keys = config.cache_heads * config.head_size;
  embedding = source("model.embed_tokens.weight", config.vocabulary, hidden);
  final_norm = source("model.norm.weight", 1, hidden);
  output = config.tied ? embedding : source("lm_head.weight", config.vocabulary, hidden);
  for (unsigned l = 0; l < config.layers; ++l) {
    const auto part = [&](const std::string& name, unsigned rows, unsigned columns) {
      return source("model.layers." + std::to_string(l) + "." + name + ".weight", rows, columns);
    };
    layers.push_back({part("input_layernorm", 1, hidden), part("self_attn.q_proj", queries, hidden),
                      part("self_attn.k_proj", keys, hidden), part("self_attn.v_proj", keys, hidden),
                      part("self_attn.o_proj", hidden, queries), part("post_attention_layernorm", 1, hidden),
                      part("mlp.gate_proj", inner, hidden), part("mlp.up_proj", inner, hidden),
                      part("mlp.down_proj", hidden, inner)});
  }
}

std::vector<float> rotary_frequencies(unsigned head_size, double base) {
  std::vector<float> frequencies(head_size / 2);
  for (unsigned i = 0; i < head_size / 2; ++i)
    frequencies[i] = static_cast<float>(std::pow(base, -2.0 * i / head_size));
  return frequencies;
}

namespace {

std::vector<half> uniform_halves(size_t count, float mean, float deviation) {
  const float width = deviation * std::sqrt(12.0F);
  std::vector<half> halves;
  halves.reserve(count);
  for (const float value : shakedown::random_values(count)) halves.emplace_back(mean + (value - 1.5F) * width);
  return halves;
}

// A row must be the same each time that it is read. So its own random seed picks its values from a fixed list.
Tensor random_tensor(const std::string& /*name*/, unsigned rows, unsigned columns) {
  constexpr unsigned choice_bits = 12;
  // With this deviation, a product's results are as large as its inputs.
  const float deviation = 1 / std::sqrt(static_cast<float>(columns));
  const std::vector<half> choices =
      rows == 1 ? uniform_halves(1 << choice_bits, 1, 0.25F) : uniform_halves(1 << choice_bits, 0, deviation);
  const std::vector<std::uint32_t> seeds = shakedown::random_values<std::uint32_t>(rows);
  const auto make_row = [=](size_t row) {
    std::vector<half> values(columns);
    std::uint64_t state = seeds[row];
    for (half& value : values) {
      state = state * 6364136223846793005U + 1442695040888963407U;  // Knuth's linear congruential generator
      value = choices[state >> (64 - choice_bits)];
    }
    return values;
  };
  return {rows, columns, make_row};
}

}  // namespace

std::vector<half> random_halves(size_t count) { return uniform_halves(count, 0, 1); }

Model random_model(const Config& config) { return {config, random_tensor}; }
