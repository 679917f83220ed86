// Inputs that differ everywhere, and outputs that are wrong until something writes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include <cuda_runtime.h>

#include <shakedown/check.hpp>

namespace shakedown {

// The harness sets the seed, from --seed. Each fill goes on where the last one ended.
void seed_random(std::uint64_t seed);
void fill_random(float* values, std::size_t count);  // from 1 up to 2
void fill_random(std::uint32_t* values, std::size_t count);
void fill_random(std::uint8_t* values, std::size_t count);

template <class T = float>
std::vector<T> random_values(std::size_t count) {
  std::vector<T> values(count);
  fill_random(values.data(), count);
  return values;
}

// Normally distributed, with a mean of 0 and a deviation of 1, as a neural network's numbers roughly are. They are for
// timing: arithmetic on them draws more power than on small whole numbers, and the GPU then lowers its clock.
std::vector<float> normal_values(std::size_t count);

// The reference for the many lessons whose kernel just squares its input.
std::vector<float> squares_of(const float* values, std::size_t count);

// As a float or a double, bytes of all ones are NaN, which no comparison accepts.
inline constexpr int poison_byte = 0xff;

template <class T>
void poison(T* host_memory, std::size_t count) {
  std::memset(host_memory, poison_byte, count * sizeof(T));
}

template <class T>
void poison_device(T* device_memory, std::size_t count) {
  CUDA_CHECK(cudaMemset(device_memory, poison_byte, count * sizeof(T)));
  CUDA_CHECK(cudaDeviceSynchronize());  // cudaMemset returns early, and non-blocking streams don't wait for it
}

}  // namespace shakedown
