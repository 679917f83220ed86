// Goes on from a prompt with a real model, and prints each token as it comes.
#pragma once

#include <charconv>
#include <chrono>
#include <cmath>

#include <shakedown/sample.hpp>

#include "model.hpp"
#include "reference.hpp"
namespace sd = shakedown;

struct Request {
  std::string prompt;  // tokens, with commas between them
  size_t tokens;       // the most to generate
  bool quantized, print_logits, dependent_launch;
};

inline std::vector<unsigned> parse_prompt(const std::string& list, unsigned vocabulary) {
  std::vector<unsigned> text;
  for (size_t first = 0; first <= list.size();) {
    const size_t end = std::min(list.find(',', first), list.size());
    const auto [stop, error] = std::from_chars(list.data() + first, list.data() + end, text.emplace_back());
    if (error != std::errc{} || stop != list.data() + end || text.back() >= vocabulary) {
      sd::fail(sd::Cause::setup, "--prompt takes tokens from 0 to " + std::to_string(vocabulary - 1) +
                                     " with commas between them, and not '" + list.substr(first, end - first) + "'");
    }
    first = end + 1;
  }
  return text;
}

// One line of JSON, for chat.py.
inline void print_token(unsigned token, const std::vector<float>& logits) {
  std::printf("{\"token\": %u", token);
  for (size_t i = 0; i < logits.size(); ++i) std::printf("%s%.9g", i == 0 ? ", \"logits\": [" : ", ", logits[i]);
  std::printf("%s}\n", logits.empty() ? "" : "]");
}

template <class Decoder>
void generate(sd::Run& run, const Model& model, const Request& request) {
  const Config& config = model.config;
  std::vector<unsigned> text = parse_prompt(request.prompt, config.vocabulary);
  const unsigned given = text.size(), positions = given + request.tokens - 1;
  if (positions > config.longest_context) {
    sd::fail(sd::Cause::setup, "the prompt and --tokens take " + std::to_string(positions) +
                                   " positions, and the model has " + std::to_string(config.longest_context));
  }
  const Decoder decoder(model, positions, given);
  text.resize(decoder.tokens.size(), ~0U);
  decoder.tokens.assign(text);
  decoder.position.assign({0});
  const sd::GraphExec graph = decoder.capture_step(request.dependent_launch);

  // The host is slow, so it checks only two steps. The second is the first with a rotation and a choice of keys.
  const unsigned checked = std::min(given, 2U);
  for (unsigned t = 0; t < checked; ++t) CUDA_CHECK(cudaGraphLaunch(graph, nullptr));
  const std::vector<half> empty_cache(config.layers * layer_cache_size(config, checked), __float2half(0));
  const std::vector<float> expected =
      reference_logits(model, request.quantized, {text.begin(), text.begin() + checked}, empty_cache, 0, checked)
          .back();
  run.expect_near("the first logits", decoder.last_logits(), expected, rounding_of(expected));

  const auto start = std::chrono::steady_clock::now();
  unsigned position = checked;
  for (; position < given; ++position) CUDA_CHECK(cudaGraphLaunch(graph, nullptr));
  for (;; ++position) {
    const unsigned token = sd::to_host(decoder.tokens + position, 1)[0];
    print_token(token, request.print_logits ? decoder.last_logits() : std::vector<float>{});
    if (position == positions || std::count(config.end_tokens.begin(), config.end_tokens.end(), token) > 0) break;
    CUDA_CHECK(cudaGraphLaunch(graph, nullptr));
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (!sd::simulated && position > checked)
    std::printf("%.0f tokens a second\n", (position - checked) / elapsed.count());

  // A key or a value that overflows FP16 stays in the cache, and spoils every later step.
  const std::vector<float> last = decoder.last_logits();
  sd::Run::expect("the last logits are finite",
                  std::all_of(last.begin(), last.end(), [](float x) { return std::isfinite(x); }));
}
