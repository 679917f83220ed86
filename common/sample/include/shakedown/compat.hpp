// Lessons are written against CUDA 13. These overloads give CUDA 12 the signatures that it lacks.
#pragma once

#include <cstddef>

#include <cuda_runtime.h>

// CUDA 12's own headers already overload cudaMemPrefetchAsync and cudaMemAdvise for a cudaMemLocation.
#if CUDART_VERSION < 13000

// So that a sample that needs `toolkit(13, 0)` for this still builds, and waives.
// NOLINTNEXTLINE(readability-identifier-naming)
inline constexpr auto cudaMemAllocationTypeManaged = static_cast<cudaMemAllocationType>(2);

inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     std::nullptr_t /*edge_data*/, std::size_t* count) {
  return cudaGraphGetEdges(graph, from, to, count);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                            std::nullptr_t /*edge_data*/, std::size_t count) {
  return cudaGraphAddDependencies(graph, from, to, count);
}

inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    std::nullptr_t /*edge_data*/, std::size_t count, cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, after, count, parameters);
}

// CUDA 12 also builds for Maxwell and Pascal. A sample whose result depends on one of these is waived on those GPUs.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#undef __grid_constant__
#define __grid_constant__
#define __nanosleep(nanoseconds) static_cast<void>(0)
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define atomicAdd_system atomicAdd
#endif

#endif
