// The state of each simulated GPU.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "runtime/call.hpp"

namespace shakedown::sim::runtime {

struct Stream;

struct Gpu {
  unsigned flags = cudaDeviceMapHost;
  // By cudaLimit. Only the heap's size changes anything.
  std::array<std::size_t, 7> limits{1024, std::size_t{1} << 20, std::size_t{8} << 20, 2, 2048, 64, 0};
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  std::uint32_t open_to = 0;  // a bit for each GPU that has enabled peer access to this one

  std::shared_ptr<Stream> legacy_stream;
  VectorClock all_work;       // of all its streams
  VectorClock blocking_work;  // of the streams that the legacy stream waits for
  VectorClock peer_copies;    // every stream waits for cudaMemcpyPeer
};

// Refuses a number that no GPU has.
Gpu& gpu_state(int gpu);
int current_gpu();

inline std::uint32_t bit_of(int gpu) { return std::uint32_t{1} << gpu; }

}  // namespace shakedown::sim::runtime
