// What the doctor's trials share.
#pragma once

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr unsigned count = 256;
constexpr size_t bytes = count * sizeof(float);

void expect_numbers(sd::Run& run, const std::vector<float>& values);
void use(sd::Run& run, void* memory);  // a copy, a kernel, and a copy back
void gpu(sd::Run& run);
void open_to(cudaMemPool_t pool, int device);

template <class Use>
void with_memory_from(cudaMemPool_t pool, Use use_it) {
  float* values = nullptr;
  CUDA_CHECK(cudaMallocFromPoolAsync(&values, bytes, pool, cudaStreamLegacy));
  CUDA_CHECK(cudaDeviceSynchronize());
  use_it(values);
  CUDA_CHECK(cudaFreeAsync(values, cudaStreamLegacy));
}

// These three start a second process, which runs the fourth.
void second_process(sd::Run& run);
void memory_ipc(sd::Run& run);
void pool_ipc(sd::Run& run);
void take_offer(sd::Run& run);
