// A kernel's attributes, and how many of its blocks an SM holds.
#include <algorithm>

#include "runtime/devices.hpp"
#include "runtime/registration.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace shakedown::sim::runtime {
namespace {

int active_blocks(const void* function, int threads, std::size_t dynamic_bytes) {
  const LoadedKernel& loaded = kernel_of(function, current_gpu());
  require(threads > 0);
  if (static_cast<unsigned>(threads) > loaded.max_threads() || dynamic_bytes > loaded.max_dynamic_shared_bytes)
    return 0;
  return static_cast<int>(limits::resident_blocks(threads, loaded.kernel->static_shared_bytes + dynamic_bytes));
}

std::size_t available_shared_bytes(const void* function, int blocks, int threads) {
  require(blocks > 0 && active_blocks(function, threads, 0) >= blocks);
  const LoadedKernel& loaded = kernel_of(function, current_gpu());
  const std::size_t share = limits::shared_bytes_per_multiprocessor / blocks - limits::reserved_shared_bytes_per_block;
  return std::min(share - loaded.kernel->static_shared_bytes, loaded.max_dynamic_shared_bytes);
}

// numRegs stays 0, since the simulator counts no registers.
cudaFuncAttributes attributes_of_kernel(const LoadedKernel& loaded) {
  cudaFuncAttributes attributes{};
  attributes.sharedSizeBytes = loaded.kernel->static_shared_bytes;
  attributes.localSizeBytes = loaded.kernel->local_bytes;
  attributes.maxThreadsPerBlock = static_cast<int>(loaded.max_threads());
  attributes.ptxVersion = attributes.binaryVersion = 10 * limits::compute_major + limits::compute_minor;
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(loaded.max_dynamic_shared_bytes);
  attributes.preferredShmemCarveout = loaded.shared_carveout;
  return attributes;
}

void set_kernel_attribute(LoadedKernel& loaded, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    require(value >= 0 && loaded.kernel->static_shared_bytes + value <= limits::shared_bytes_per_block_opt_in);
    loaded.max_dynamic_shared_bytes = value;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    loaded.shared_carveout = value;
  } else {
    not_simulated(format("The function attribute %d", attribute));
  }
}

}  // namespace
}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return api_call(__func__, [&] { given(attributes) = attributes_of_kernel(kernel_of(kernel, current_gpu())); });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return api_call(__func__, [&] { set_kernel_attribute(kernel_of(kernel, current_gpu()), attribute, value); });
}

// It is only a preference, and the simulator has no cache.
cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return api_call(__func__, [&] {
    kernel_of(kernel, current_gpu());
    require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t shared_bytes) {
  return api_call(__func__, [&] { given(blocks) = active_blocks(kernel, threads, shared_bytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int threads,
                                                                   size_t shared_bytes, unsigned flags) {
  return api_call(__func__, [&] {
    require(flags <= cudaOccupancyDisableCachingOverride);
    given(blocks) = active_blocks(kernel, threads, shared_bytes);
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel, int blocks,
                                                      int threads) {
  return api_call(__func__, [&] { given(shared_bytes) = available_shared_bytes(kernel, blocks, threads); });
}
