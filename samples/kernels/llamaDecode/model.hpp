// A model with Llama's architecture, as the host sees it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <cuda_fp16.h>

struct Config {
  unsigned layers = 0;
  unsigned hidden = 0;        // elements in the vector that passes from layer to layer
  unsigned feed_forward = 0;  // elements inside a layer's feed-forward network
  unsigned heads = 0;         // of queries
  unsigned cache_heads = 0;   // of keys and values
  unsigned head_size = 0;
  unsigned vocabulary = 0;
  unsigned longest_context = ~0U;
  float epsilon = 1e-5F;                  // which the norms add to the mean square
  bool tied = true;                       // whether the embedding is the output matrix too
  std::vector<float> frequencies = {};    // for each pair of a head's elements: its rotation for one position
  std::vector<unsigned> end_tokens = {};  // which end an answer
};

// A matrix that is read or made one row at a time. On a Jetson, a whole copy on the host would halve the GPU's memory.
struct Tensor {
  unsigned rows = 0, columns = 0;
  std::function<std::vector<half>(size_t row)> row;
};

struct Layer {
  Tensor attention_norm, query, key, value, attention_out;
  Tensor feed_forward_norm, gate, up, down;
};

struct Model {
  // Gives the tensor that Hugging Face's files know by this name. A norm's gains have one row.
  using Source = std::function<Tensor(const std::string& name, unsigned rows, unsigned columns)>;
  Model(Config shape, const Source& source);

  Config config;
  Tensor embedding, final_norm, output;
  std::vector<Layer> layers;
};

std::vector<float> rotary_frequencies(unsigned head_size, double base);

// Random numbers with a mean of 0 and a variance of 1.
std::vector<half> random_halves(size_t count);

Model random_model(const Config& config);

// Reads config.json and the headers of the safetensors files. It fails the sample if they are damaged or unsupported.
Model load_model(const std::string& folder);

// The keys and values of earlier tokens are stored as [layer][keys, values][cache head][position][element].
inline size_t layer_cache_size(const Config& config, size_t positions) {
  return 2 * positions * config.cache_heads * config.head_size;
}
