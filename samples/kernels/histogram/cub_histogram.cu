#include "cub_histogram.hpp"

#include <memory>

#include <cub/device/device_histogram.cuh>

#include <shakedown/resources.hpp>

shakedown::Work cub_histogram(const uint8_t* in, size_t count, unsigned* counts) {
  const auto call = [=](void* scratch, size_t& bytes) {
    CUDA_CHECK(cub::DeviceHistogram::HistogramEven(scratch, bytes, in, counts, /*edges*/ 257, /*from*/ 0, /*to*/ 256,
                                                   static_cast<int64_t>(count)));
  };
  size_t bytes = 0;
  call(nullptr, bytes);  // given no scratch memory, CUB only says how much it needs
  const auto scratch = std::make_shared<shakedown::DeviceBuffer<char>>(bytes);
  return [=]() mutable { call(scratch->get(), bytes); };
}
