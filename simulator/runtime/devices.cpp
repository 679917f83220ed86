#include "runtime/devices.hpp"

#include <vector>

#include "runtime/capture.hpp"
#include "runtime/memory.hpp"
#include "runtime/pools.hpp"
#include "runtime/queue.hpp"
#include "runtime/registration.hpp"

namespace shakedown::sim::runtime {
namespace {

thread_local int chosen_gpu = 0;

void set_flags(int gpu, unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0);
  gpu_state(gpu).flags = flags | cudaDeviceMapHost;
}

std::size_t& limit_of(cudaLimit limit) {
  auto& limits = gpu_state(current_gpu()).limits;
  require(static_cast<std::size_t>(limit) < limits.size(), cudaErrorUnsupportedLimit);
  return limits[limit];
}

}  // namespace

Gpu& gpu_state(int gpu) {
  require(gpu >= 0 && gpu < settings().gpus, cudaErrorInvalidDevice);
  auto& gpus = lasting<std::vector<Gpu>>();
  gpus.resize(settings().gpus);
  return gpus[gpu];
}

int current_gpu() { return chosen_gpu; }

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaGetDeviceCount(int* count) {
  return api_call(__func__, [&] { given(count) = settings().gpus; });
}

cudaError_t cudaGetDevice(int* gpu) {
  return api_call(__func__, [&] { given(gpu) = current_gpu(); });
}

cudaError_t cudaSetDevice(int gpu) {
  return api_call(__func__, [&] {
    gpu_state(gpu);
    chosen_gpu = gpu;
  });
}

cudaError_t cudaInitDevice(int gpu, unsigned device_flags, unsigned flags) {
  return api_call(__func__, [&] {
    gpu_state(gpu);
    if ((flags & cudaInitDeviceFlagsAreValid) != 0) set_flags(gpu, device_flags);
  });
}

cudaError_t cudaChooseDevice(int* gpu, const cudaDeviceProp* wanted) {
  return api_call(__func__, [&] {
    require(wanted != nullptr);
    given(gpu) = 0;  // they are all alike
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_call(__func__, [&] { set_flags(current_gpu(), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api_call(__func__, [&] { given(flags) = gpu_state(current_gpu()).flags; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call(__func__, [&] {
    require(limit != cudaLimitMallocHeapSize || value <= settings().memory_bytes, cudaErrorMemoryAllocation);
    limit_of(limit) = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api_call(__func__, [&] { given(value) = limit_of(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api_call(__func__, [&] { gpu_state(current_gpu()).cache_preference = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api_call(__func__, [&] { given(preference) = gpu_state(current_gpu()).cache_preference; });
}

// Banks have had a fixed width since Maxwell.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return api_call(__func__, [&] { require(banks <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return api_call(__func__, [&] { given(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call(__func__, [&] {
    refuse_if_capturing_on(current_gpu());
    wait_for(gpu_state(current_gpu()).all_work);
    release_spare_pool_memory();
  });
}

cudaError_t cudaDeviceReset() {
  return api_call(__func__, [&] {
    const int gpu = current_gpu();
    refuse_if_capturing_on(gpu);
    wait_for(gpu_state(gpu).all_work);
    free_memory_of(gpu);
    remove_objects_of(gpu);
    reset_kernel_attributes(gpu);
    gpu_state(gpu) = {};
    for (int peer = 0; peer < settings().gpus; ++peer) gpu_state(peer).open_to &= ~bit_of(gpu);
    update_access();
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int gpu, int peer) {
  return api_call(__func__, [&] { given(can) = &gpu_state(gpu) != &gpu_state(peer); });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int gpu, int peer) {
  return api_call(__func__, [&] {
    require(&gpu_state(gpu) != &gpu_state(peer), cudaErrorInvalidDevice);
    require(attribute >= cudaDevP2PAttrPerformanceRank && attribute <= cudaDevP2PAttrCudaArrayAccessSupported);
    given(value) = attribute == cudaDevP2PAttrAccessSupported;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api_call(__func__, [&] {
    std::uint32_t& open_to = gpu_state(peer).open_to;
    require(peer != current_gpu(), cudaErrorInvalidDevice);
    require(flags == 0);
    require((open_to & bit_of(current_gpu())) == 0, cudaErrorPeerAccessAlreadyEnabled);
    open_to |= bit_of(current_gpu());
    update_access();
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api_call(__func__, [&] {
    std::uint32_t& open_to = gpu_state(peer).open_to;
    require((open_to & bit_of(current_gpu())) != 0, cudaErrorPeerAccessNotEnabled);
    open_to &= ~bit_of(current_gpu());
    update_access();
  });
}
