// Two processes can work on the same device memory. Share the pool once, and then any number of pointers into it.
#include <unistd.h>

#include <shakedown/sample.hpp>

#include "channel.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers to square", /*quick*/ 100'003, /*bench*/ 1 << 26};
const auto sample = sd::Sample("Share a device pool with a child process, which works on its memory in place")
                        .needs(sd::Capability::device_memory_pools)
                        .needs(sd::Capability::memory_pool_ipc)
                        .needs(sd::Capability::second_process)
                        .option(elements);

constexpr cudaMemAllocationHandleType as_descriptor = cudaMemHandleTypePosixFileDescriptor;

// A pointer means nothing in another process. Its export does, and is plain bytes.
struct Offer {
  int device;
  size_t count;
  cudaMemPoolPtrExportData allocation;
};

__global__ void square(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * in[i];
}

void child(Channel& parent) {
  Offer offer{};
  const int descriptor = parent.receive(&offer, sizeof offer);
  CUDA_CHECK(cudaSetDevice(offer.device));

  sd::MemPool pool;  // the descriptor is passed as the pointer's value, not by address
  CUDA_CHECK(cudaMemPoolImportFromShareableHandle(pool.out(), reinterpret_cast<void*>(intptr_t{descriptor}),
                                                  as_descriptor, 0));
  close(descriptor);
  // Grants don't travel with the pool: each process makes its own.
  const cudaMemAccessDesc grant{{cudaMemLocationTypeDevice, offer.device}, cudaMemAccessFlagsProtReadWrite};
  CUDA_CHECK(cudaMemPoolSetAccess(pool, &grant, 1));

  void* imported = nullptr;
  CUDA_CHECK(cudaMemPoolImportPointer(&imported, pool, &offer.allocation));
  auto* values = static_cast<float*>(imported);
  square<<<sd::divide_rounding_up(offer.count, 256), 256>>>(values, values, offer.count);
  CUDA_CHECK(cudaGetLastError());
  // This free goes by way of the device's current pool. A capped one spares it the default pool's huge reservation.
  const sd::MemPool current = sd::make_pool(grant.location, 1);
  CUDA_CHECK(cudaDeviceSetMemPool(offer.device, current));
  CUDA_CHECK(cudaFreeAsync(imported, cudaStreamLegacy));  // every importer must free before the exporter does
  CUDA_CHECK(cudaDeviceSynchronize());
}

void lesson(sd::Run& run) {
  const std::vector<float> in = sd::random_values(run.value(elements));
  const size_t bytes = in.size() * sizeof(float);

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = run.device_location();
  properties.handleTypes = as_descriptor;  // the default pool has none, and can't be shared
  properties.maxSize = sd::pool_cap_for(bytes);
  sd::MemPool pool;
  CUDA_CHECK(cudaMemPoolCreate(pool.out(), &properties));

  const sd::Stream stream = sd::make_stream();
  float* values = nullptr;
  CUDA_CHECK(cudaMallocFromPoolAsync(&values, bytes, pool, stream));
  CUDA_CHECK(cudaMemcpyAsync(values, in.data(), bytes, cudaMemcpyHostToDevice, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));  // stream order doesn't reach into another process

  int descriptor = -1;
  Offer offer{run.device(), in.size(), {}};
  CUDA_CHECK(cudaMemPoolExportToShareableHandle(&descriptor, pool, as_descriptor, 0));
  CUDA_CHECK(cudaMemPoolExportPointer(&offer.allocation, values));

  Channel channel = Channel::start_child();
  channel.send(&offer, sizeof offer, descriptor);
  close(descriptor);
  channel.wait_for_child();

  run.expect_equal("the child's squares, in our memory", sd::to_host(values, in.size()),
                   sd::squares_of(in.data(), in.size()));
  CUDA_CHECK(cudaFreeAsync(values, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
}

int main(int argc, char** argv) {
  return Channel::is_child(argc, argv) ? Channel::serve(child) : sample.main(argc, argv, lesson);
}
