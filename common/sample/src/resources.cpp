#include <shakedown/resources.hpp>

#include "memory_probe.hpp"

namespace shakedown {

Stream make_stream() {
  Stream stream;
  CUDA_CHECK(cudaStreamCreateWithFlags(stream.out(), cudaStreamNonBlocking));
  return stream;
}

Event make_event() {
  Event event;
  CUDA_CHECK(cudaEventCreateWithFlags(event.out(), cudaEventDisableTiming));
  return event;
}

GraphExec instantiate(cudaGraph_t graph) {
  GraphExec exec;
  CUDA_CHECK(cudaGraphInstantiate(exec.out(), graph));
  return exec;
}

int multiprocessors() {
  int device = 0;
  int count = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return count;
}

std::size_t pool_cap_for(std::size_t bytes) {
  // A pool grows in blocks, so leave it one to spare.
  constexpr std::size_t block = std::size_t{32} << 20;
  return (divide_rounding_up(bytes, block) + 1) * block;
}

MemPool make_pool(cudaMemLocation location, std::size_t bytes) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = location;
  properties.maxSize = pool_cap_for(bytes);
  MemPool pool;
  CUDA_CHECK(cudaMemPoolCreate(pool.out(), &properties));
  return pool;
}

void check_room_for_managed_pool(const DeviceFacts& gpu) {
  const MemoryFigures figures = probe_host_memory();
  if (!figures.address_limit || figures.largest_range >= gpu.memory_bytes + figures.host_total) return;
  fail_out_of_memory("a managed pool can't make its reservation", Request::reservation);
}

}  // namespace shakedown
