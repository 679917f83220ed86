#include <shakedown/simulated_gpus.hpp>

#include <cuda_runtime.h>

#include <shakedown/capability.hpp>
#include <shakedown/check.hpp>

namespace shakedown {
namespace {

// The runtime API and the driver API number their attributes alike.
std::optional<int> read_attribute(int device, Attribute attribute) {
  int value = 0;
  const cudaError_t status = cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), device);
  if (status == cudaErrorInvalidValue) {
    cudaGetLastError();
    return std::nullopt;
  }
  CUDA_CHECK(status);
  return value;
}

DeviceFacts read_gpu(int device, int count) {
  cudaDeviceProp properties{};
  CUDA_CHECK(cudaGetDeviceProperties(&properties, device));
  DeviceFacts gpu;
  gpu.simulated = true;
  gpu.name = properties.name;
  gpu.memory_bytes = properties.totalGlobalMem;
  gpu.gpu_count = count;
  CUDA_CHECK(cudaDriverGetVersion(&gpu.driver));
  for (const NamedAttribute& known : known_attributes()) {
    gpu.attributes[known.attribute] = read_attribute(device, known.attribute);
  }
  for (const CapabilityRow& row : capability_table()) {
    if (row.since_driver != 0) gpu.supports[std::string(row.name)] = gpu.driver >= row.since_driver;
  }
  for (int other = 0; other < count; ++other) {
    int reachable = 0;
    if (other != device) CUDA_CHECK(cudaDeviceCanAccessPeer(&reachable, device, other));
    if (reachable != 0) gpu.peers.push_back(other);
  }
  return gpu;
}

}  // namespace

std::vector<DeviceFacts> read_simulated_gpus() {
  int count = 0;
  CUDA_CHECK(cudaGetDeviceCount(&count));
  std::vector<DeviceFacts> gpus;
  gpus.reserve(count);
  for (int device = 0; device < count; ++device) gpus.push_back(read_gpu(device, count));
  return gpus;
}

}  // namespace shakedown
