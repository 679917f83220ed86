// The producer's side of DLPack: lend a tensor out, with no copy.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <cuda_runtime.h>
#include <dlpack/dlpack.h>

namespace producer {

// A view of some memory, as any array library has it.
struct Tensor {
  std::shared_ptr<void> memory;
  DLDevice device{};
  DLDataType dtype{kDLFloat, 32, 1};
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // in elements, not bytes
  uint64_t byte_offset = 0;
  bool read_only = false;
  cudaStream_t stream = nullptr;  // where the work that fills it is queued
};

// The loan keeps the memory alive until the consumer calls its deleter. Work that the consumer queues in
// `consumer_stream` from now on sees all that the producer has queued so far.
DLManagedTensorVersioned* lend(const Tensor& tensor, cudaStream_t consumer_stream);

// The struct from before DLPack 1.0. It has no flags, so a read-only tensor is refused with std::invalid_argument.
DLManagedTensor* lend_legacy(const Tensor& tensor, cudaStream_t consumer_stream);

}  // namespace producer
