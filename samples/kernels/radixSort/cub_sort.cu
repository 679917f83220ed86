#include "cub_sort.hpp"

#ifndef SHAKEDOWN_SIMULATOR
#include <memory>

#include <cub/device/device_radix_sort.cuh>

#include <shakedown/resources.hpp>

shakedown::Work cub_sort(const unsigned* in, unsigned* out, unsigned count) {
  const auto call = [=](void* scratch, size_t& bytes) {
    CUDA_CHECK(cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count));
  };
  size_t bytes = 0;
  call(nullptr, bytes);  // given no scratch memory, CUB only says how much it needs
  const auto scratch = std::make_shared<shakedown::DeviceBuffer<char>>(bytes);
  return [=]() mutable { call(scratch->get(), bytes); };
}
#else  // The simulated GPU has no speed to compare.
shakedown::Work cub_sort(const unsigned*, unsigned*, unsigned) { return {}; }
#endif
