// The runtime API's overloads for C++: typed pointers, variables by name, and kernels by name.
#pragma once

#include "../cuda_runtime_api.h"

#ifdef __cplusplus

namespace shakedown_detail {

template <class T>
void** untyped(T** pointer) {
  return static_cast<void**>(const_cast<void*>(static_cast<const volatile void*>(pointer)));
}

template <class T>
const void* symbol(const T& variable) {
  return const_cast<const void*>(static_cast<const volatile void*>(__builtin_addressof(variable)));
}

template <class Kernel>
const void* entry(Kernel* kernel) {
  return reinterpret_cast<const void*>(kernel);
}

inline cudaMemLocation location_of(int gpu) {
  if (gpu == cudaCpuDeviceId) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, gpu};
}

}  // namespace shakedown_detail

// Allocation

template <class T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc(shakedown_detail::untyped(pointer), bytes);
}

template <class T>
cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch(shakedown_detail::untyped(pointer), pitch, width, height);
}

template <class T>
cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged(shakedown_detail::untyped(pointer), bytes, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc(shakedown_detail::untyped(pointer), bytes, flags);
}

template <class T>
cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return ::cudaHostAlloc(shakedown_detail::untyped(pointer), bytes, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T** device_pointer, void* host_pointer, unsigned flags) {
  return ::cudaHostGetDevicePointer(shakedown_detail::untyped(device_pointer), host_pointer, flags);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync(shakedown_detail::untyped(pointer), bytes, stream);
}

template <class T>
cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(shakedown_detail::untyped(pointer), bytes, pool, stream);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(shakedown_detail::untyped(pointer), bytes, pool, stream);
}

// Variables

template <class T>
cudaError_t cudaGetSymbolAddress(void** pointer, const T& variable) {
  return ::cudaGetSymbolAddress(pointer, shakedown_detail::symbol(variable));
}

template <class T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& variable) {
  return ::cudaGetSymbolSize(bytes, shakedown_detail::symbol(variable));
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T& variable, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(shakedown_detail::symbol(variable), from, bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, shakedown_detail::symbol(variable), bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& variable, const void* from, size_t bytes, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = nullptr) {
  return ::cudaMemcpyToSymbolAsync(shakedown_detail::symbol(variable), from, bytes, offset, kind, stream);
}

template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = nullptr) {
  return ::cudaMemcpyFromSymbolAsync(to, shakedown_detail::symbol(variable), bytes, offset, kind, stream);
}

// Kernels

template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr) {
  return ::cudaLaunchKernel(shakedown_detail::entry(kernel), grid, block, arguments, shared_bytes, stream);
}

template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return ::cudaLaunchCooperativeKernel(shakedown_detail::entry(kernel), grid, block, arguments, shared_bytes, stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  const auto launch = [&](Parameters... converted) {
    void* pointers[] = {const_cast<void*>(shakedown_detail::symbol(converted))..., nullptr};
    return ::cudaLaunchKernelExC(config, shakedown_detail::entry(kernel), pointers);
  };
  return launch(static_cast<Arguments&&>(arguments)...);
}

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  return ::cudaFuncGetAttributes(attributes, shakedown_detail::entry(kernel));
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute(shakedown_detail::entry(kernel), attribute, value);
}

template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel* kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig(shakedown_detail::entry(kernel), preference);
}

// Occupancy

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* kernel, int threads,
                                                          size_t shared_bytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, shakedown_detail::entry(kernel), threads,
                                                         shared_bytes);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel* kernel, int threads,
                                                                   size_t shared_bytes, unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, shakedown_detail::entry(kernel), threads,
                                                                  shared_bytes, flags);
}

template <class Kernel>
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, Kernel* kernel, int blocks, int threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, shakedown_detail::entry(kernel), blocks, threads);
}

// The largest block that keeps the most threads resident, and the smallest grid of such blocks that fills the GPU.
template <class Kernel, class SharedBytesFor>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, Kernel* kernel,
                                                           SharedBytesFor shared_bytes_for, int thread_limit = 0) {
  cudaFuncAttributes attributes{};
  int multiprocessors = 0;
  cudaError_t status = ::cudaFuncGetAttributes(&attributes, kernel);
  if (status == cudaSuccess) status = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  if (status != cudaSuccess) return status;
  if (thread_limit <= 0 || thread_limit > attributes.maxThreadsPerBlock) thread_limit = attributes.maxThreadsPerBlock;

  *grid = *block = 0;
  for (int threads = thread_limit; threads > 0; threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes_for(threads));
    if (status != cudaSuccess) return status;
    if (blocks * multiprocessors * threads <= *grid * *block) continue;
    *grid = blocks * multiprocessors;
    *block = threads;
  }
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, Kernel* kernel, size_t shared_bytes = 0,
                                               int thread_limit = 0) {
  const auto always_the_same = [shared_bytes](int) { return shared_bytes; };
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, always_the_same, thread_limit);
}

// Other forms of calls

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, cudaGraphNode_t* /*error_node*/,
                                        char* /*log*/, size_t /*log_bytes*/) {
  return ::cudaGraphInstantiate(exec, graph, 0);
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphNode_t* error_node,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo outcome{};
  const cudaError_t status = ::cudaGraphExecUpdate(exec, graph, &outcome);
  if (error_node != nullptr) *error_node = outcome.errorNode;
  if (result != nullptr) *result = outcome.result;
  return status;
}

// Forms from CUDA 12, which many tutorials still use

SHAKEDOWN_REMOVED_IN_13 inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int gpu,
                                                                cudaStream_t stream = nullptr) {
  return ::cudaMemPrefetchAsync(pointer, bytes, shakedown_detail::location_of(gpu), 0, stream);
}

SHAKEDOWN_REMOVED_IN_13 inline cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                                         int gpu) {
  return ::cudaMemAdvise(pointer, bytes, advice, shakedown_detail::location_of(gpu));
}

SHAKEDOWN_REMOVED_IN_13 inline cudaError_t cudaThreadSynchronize() { return ::cudaDeviceSynchronize(); }

// Not simulated

// Only calls that are not simulated take the result, so it describes nothing.
template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  return ::cudaCreateChannelDesc(0, 0, 0, 0, cudaChannelFormatKindNone);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, Kernel* kernel, const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxActiveClusters(clusters, shakedown_detail::entry(kernel), config);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, Kernel* kernel, const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxPotentialClusterSize(size, shakedown_detail::entry(kernel), config);
}

#endif
