// The ceiling for a kernel that reads much and writes almost nothing. Include it in one .cu file of a sample.
#pragma once

#include <cstddef>

#include <shakedown/resources.hpp>

namespace shakedown {

// The compiler would drop loads that nothing depends on. So a thread stores if its bits come to one unlikely value.
template <unsigned in_flight>
__global__ void read_and_discard(const uint4* data, std::size_t count, unsigned* sink) {
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * in_flight + threadIdx.x;
  uint4 loaded[in_flight];
  for (unsigned j = 0; j < in_flight; ++j) {
    const std::size_t i = first + std::size_t{j} * blockDim.x;
    loaded[j] = __ldcs(data + (i < count ? i : count - 1));
  }
  unsigned bits = 0;
  for (const uint4& words : loaded) bits ^= words.x ^ words.y ^ words.z ^ words.w;
  if (bits == 0x9e3779b9) atomicExch(sink, bits);
}

class BareRead {
 public:
  // Launches a kernel that loads each whole 16 bytes once. `device_memory` must be aligned to 16 bytes.
  void operator()(const void* device_memory, std::size_t bytes) const {
    constexpr unsigned threads = 256, in_flight = 4;
    const std::size_t count = bytes / sizeof(uint4);
    const unsigned blocks = divide_rounding_up(count, std::size_t{threads} * in_flight);
    read_and_discard<in_flight><<<blocks, threads>>>(static_cast<const uint4*>(device_memory), count, sink_);
  }

 private:
  DeviceBuffer<unsigned> sink_{1};
};

}  // namespace shakedown
