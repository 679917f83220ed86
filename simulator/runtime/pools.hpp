// Stream-ordered allocation. A pool only keeps the accounts: no address is reused, so that a stale pointer is found.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/handles.hpp"
#include "runtime/memory.hpp"
#include "runtime/work.hpp"

namespace shakedown::sim::runtime {

struct Pool : Object {
  // Both refuse if the pool's cap or its GPU leaves no room for this much more.
  void reserve(std::size_t bytes);
  void take(std::size_t bytes);
  void trim_to(std::size_t bytes);

  MemoryKind kind = MemoryKind::device;
  int owner = -1;             // the GPU whose memory it takes, or -1 for the host
  std::uint32_t open_to = 0;  // a bit for each GPU whose kernels may use it
  std::size_t cap = SIZE_MAX;
  bool is_default = false, for_graphs = false;
  int reuse_policies[3] = {1, 1, 1};
  std::uint64_t release_threshold = 0, used = 0, used_high = 0, reserved = 0, reserved_high = 0;
};

// An allocation's or a free's turn in a stream or a graph.
class LifetimeWork : public Work {
 public:
  LifetimeWork(cudaGraphNodeType its_type, Buffer& its_buffer);
  VectorClock start(const VectorClock& after, const std::string& place) const override;
  void run(const Operation& operation) const override;
  std::size_t held_bytes() const override { return type == cudaGraphNodeTypeMemFree ? buffer.allocation->size : 0; }

  Buffer& buffer;
};

WorkPtr free_work(Buffer& buffer);
// For a graph. The address goes into `parameters.dptr`, and is the same at every launch.
WorkPtr allocation_node_work(cudaMemAllocNodeParams& parameters);
WorkPtr free_node_work(void* pointer);

// A synchronize brings each pool down to its release threshold.
void release_spare_pool_memory();
// The GPU has run out, so its pools give back all that they don't use.
void trim_pools_of(int gpu);

}  // namespace shakedown::sim::runtime
