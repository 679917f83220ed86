#include "cub_scan.hpp"

#include <memory>

#include <cub/device/device_scan.cuh>

#include <shakedown/resources.hpp>

shakedown::Work cub_scan(const unsigned* in, unsigned* out, size_t count) {
  const auto call = [=](void* scratch, size_t& bytes) {
    CUDA_CHECK(cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count));
  };
  size_t bytes = 0;
  call(nullptr, bytes);  // given no scratch memory, CUB only says how much it needs
  const auto scratch = std::make_shared<shakedown::DeviceBuffer<char>>(bytes);
  return [=]() mutable { call(scratch->get(), bytes); };
}
