// What the simulated GPU says about itself.
#include <cstdio>
#include <cstring>

#include "runtime/devices.hpp"
#include "support/limits.hpp"

namespace shakedown::sim::runtime {
namespace {

int attribute_of(cudaDeviceAttr attribute, int gpu) {
  gpu_state(gpu);
  const struct {
    cudaDeviceAttr attribute;
    int value;
  } answers[] = {
#define SHAKEDOWN_CUDA_ATTRIBUTE(name, number, answer) {name, static_cast<int>(answer)},
#include "include/shakedown_sim/attributes.def"
#undef SHAKEDOWN_CUDA_ATTRIBUTE
  };
  for (const auto& answer : answers) {
    if (answer.attribute == attribute) return answer.value;
  }
  // The numbers that have no name here tell of features that the simulated GPU lacks.
  require(attribute > 0 && attribute < cudaDevAttrMax);
  return 0;
}

// A field that this leaves alone is 0, as its attribute is.
cudaDeviceProp properties_of(int gpu) {
  const auto read = [gpu](cudaDeviceAttr attribute) { return attribute_of(attribute, gpu); };
  cudaDeviceProp properties{};
  std::snprintf(properties.name, sizeof properties.name, "Simulated GPU");
  std::memcpy(properties.uuid.bytes, "Simulated GPU  ", 15);
  properties.uuid.bytes[15] = static_cast<char>(gpu);
  properties.totalGlobalMem = settings().memory_bytes;
  properties.totalConstMem = read(cudaDevAttrTotalConstantMemory);
  properties.memPitch = read(cudaDevAttrMaxPitch);
  properties.sharedMemPerBlock = read(cudaDevAttrMaxSharedMemoryPerBlock);
  properties.sharedMemPerBlockOptin = read(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  properties.sharedMemPerMultiprocessor = read(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  properties.reservedSharedMemPerBlock = read(cudaDevAttrReservedSharedMemoryPerBlock);
  properties.textureAlignment = read(cudaDevAttrTextureAlignment);
  properties.texturePitchAlignment = read(cudaDevAttrTexturePitchAlignment);
  properties.surfaceAlignment = read(cudaDevAttrSurfaceAlignment);
  properties.major = read(cudaDevAttrComputeCapabilityMajor);
  properties.minor = read(cudaDevAttrComputeCapabilityMinor);
  properties.multiProcessorCount = read(cudaDevAttrMultiProcessorCount);
  properties.warpSize = read(cudaDevAttrWarpSize);
  properties.regsPerBlock = read(cudaDevAttrMaxRegistersPerBlock);
  properties.regsPerMultiprocessor = read(cudaDevAttrMaxRegistersPerMultiprocessor);
  properties.maxThreadsPerBlock = read(cudaDevAttrMaxThreadsPerBlock);
  for (int axis = 0; axis < 3; ++axis) {
    properties.maxThreadsDim[axis] = read(static_cast<cudaDeviceAttr>(cudaDevAttrMaxBlockDimX + axis));
    properties.maxGridSize[axis] = read(static_cast<cudaDeviceAttr>(cudaDevAttrMaxGridDimX + axis));
  }
  properties.maxThreadsPerMultiProcessor = read(cudaDevAttrMaxThreadsPerMultiProcessor);
  properties.maxBlocksPerMultiProcessor = read(cudaDevAttrMaxBlocksPerMultiprocessor);
  properties.pciBusID = read(cudaDevAttrPciBusId);
  properties.globalL1CacheSupported = read(cudaDevAttrGlobalL1CacheSupported);
  properties.localL1CacheSupported = read(cudaDevAttrLocalL1CacheSupported);
  properties.concurrentKernels = read(cudaDevAttrConcurrentKernels);
  properties.asyncEngineCount = read(cudaDevAttrAsyncEngineCount);
  properties.streamPrioritiesSupported = read(cudaDevAttrStreamPrioritiesSupported);
  properties.cooperativeLaunch = read(cudaDevAttrCooperativeLaunch);
  properties.unifiedAddressing = read(cudaDevAttrUnifiedAddressing);
  properties.canMapHostMemory = read(cudaDevAttrCanMapHostMemory);
  properties.hostRegisterSupported = read(cudaDevAttrHostRegisterSupported);
  properties.canUseHostPointerForRegisteredMem = read(cudaDevAttrCanUseHostPointerForRegisteredMem);
  properties.managedMemory = read(cudaDevAttrManagedMemory);
  properties.concurrentManagedAccess = read(cudaDevAttrConcurrentManagedAccess);
  properties.memoryPoolsSupported = read(cudaDevAttrMemoryPoolsSupported);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  properties.deviceOverlap = read(cudaDevAttrGpuOverlap);
#pragma GCC diagnostic pop
  return properties;
}

}  // namespace
}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int gpu) {
  return api_call(__func__, [&] { given(value) = attribute_of(attribute, gpu); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu) {
  return api_call(__func__, [&] { given(properties) = properties_of(gpu); });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int gpu) {
  return api_call(__func__, [&] {
    require(text != nullptr && length > 0);
    std::snprintf(text, length, "0000:%02x:00.0", attribute_of(cudaDevAttrPciBusId, gpu));
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api_call(__func__, [&] { given(version) = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api_call(__func__, [&] { given(version) = CUDART_VERSION; });
}
