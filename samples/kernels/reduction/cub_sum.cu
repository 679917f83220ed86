#include "cub_sum.hpp"

#include <memory>

#include <cub/device/device_reduce.cuh>

#include <shakedown/resources.hpp>

shakedown::Work cub_sum(const unsigned* in, size_t count, unsigned* total) {
  const auto call = [=](void* scratch, size_t& bytes) {
    CUDA_CHECK(cub::DeviceReduce::Sum(scratch, bytes, in, total, count));
  };
  size_t bytes = 0;
  call(nullptr, bytes);  // given no scratch memory, CUB only says how much it needs
  const auto scratch = std::make_shared<shakedown::DeviceBuffer<char>>(bytes);
  return [=]() mutable { call(scratch->get(), bytes); };
}
