#include "producer.hpp"

#include <algorithm>
#include <stdexcept>

#include <shakedown/resources.hpp>

namespace producer {
namespace {

// The DLPack struct only points at the shape, the strides and the memory. This owns them for as long as it is out.
template <class Managed>
struct Loan {
  Tensor tensor;
  Managed managed{};
};

// DLPack carries no stream. The consumer names its own, and the producer makes that one wait. The host goes on.
void order_after_producer(const Tensor& tensor, cudaStream_t consumer_stream) {
  if (tensor.device.device_type == kDLCPU || tensor.stream == consumer_stream) return;
  const shakedown::Event filled = shakedown::make_event();
  CUDA_CHECK(cudaEventRecord(filled, tensor.stream));
  CUDA_CHECK(cudaStreamWaitEvent(consumer_stream, filled));
}

template <class Managed>
Managed* make_loan(const Tensor& tensor, cudaStream_t consumer_stream) {
  order_after_producer(tensor, consumer_stream);
  auto* loan = new Loan<Managed>{tensor};
  DLTensor& view = loan->managed.dl_tensor;
  const bool empty = std::count(tensor.shape.begin(), tensor.shape.end(), 0) > 0;
  view.data = empty ? nullptr : tensor.memory.get();  // DLPack asks for null where there are no elements
  view.byte_offset = empty ? 0 : tensor.byte_offset;
  view.device = tensor.device;
  view.dtype = tensor.dtype;
  view.ndim = static_cast<int32_t>(tensor.shape.size());
  view.shape = loan->tensor.shape.data();
  if (view.ndim == 0) loan->tensor.strides = {1};  // never read, but PyTorch refuses an offset if this is null
  view.strides = loan->tensor.strides.data();
  loan->managed.manager_ctx = loan;
  loan->managed.deleter = [](Managed* self) { delete static_cast<Loan<Managed>*>(self->manager_ctx); };
  return &loan->managed;
}

}  // namespace

DLManagedTensorVersioned* lend(const Tensor& tensor, cudaStream_t consumer_stream) {
  auto* managed = make_loan<DLManagedTensorVersioned>(tensor, consumer_stream);
  managed->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  managed->flags = tensor.read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  return managed;
}

DLManagedTensor* lend_legacy(const Tensor& tensor, cudaStream_t consumer_stream) {
  if (tensor.read_only) throw std::invalid_argument("the legacy struct can't say that a tensor is read-only");
  return make_loan<DLManagedTensor>(tensor, consumer_stream);
}

}  // namespace producer
