#include "consumer.hpp"

#include <stdexcept>
#include <string>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <shakedown/resources.hpp>

namespace consumer {
namespace {

using std::to_string;

// Strides turn the i-th element, counted row by row, into an address. They may be negative, or zero.
__host__ __device__ void* address_of(const Layout& layout, int64_t i) {
  int64_t offset = 0;
  for (int d = layout.dimensions - 1; d >= 0; --d) {
    offset += i % layout.shape[d] * layout.strides[d];
    i /= layout.shape[d];
  }
  return layout.first + offset * (layout.dtype.bits / 8);
}

__host__ __device__ float load(const Layout& layout, int64_t i) {
  const void* element = address_of(layout, i);
  if (layout.dtype.code == kDLBfloat) return __bfloat162float(*static_cast<const __nv_bfloat16*>(element));
  if (layout.dtype.bits == 16) return __half2float(*static_cast<const __half*>(element));
  return *static_cast<const float*>(element);
}

__host__ __device__ void store(const Layout& layout, int64_t i, float value) {
  void* element = address_of(layout, i);
  if (layout.dtype.code == kDLBfloat) {
    *static_cast<__nv_bfloat16*>(element) = __float2bfloat16(value);
  } else if (layout.dtype.bits == 16) {
    *static_cast<__half*>(element) = __float2half(value);
  } else {
    *static_cast<float*>(element) = value;
  }
}

__global__ void gather(Layout layout, float* out) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < layout.count) out[i] = load(layout, i);
}

__global__ void multiply(Layout layout, float factor) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < layout.count) store(layout, i, factor * load(layout, i));
}

template <class Managed>
void give_back(Managed* managed) {
  if (managed->deleter != nullptr) managed->deleter(managed);  // a producer with nothing to release may leave it null
}

bool is_known(DLDataType dtype) {
  const bool is_float = dtype.code == kDLFloat && (dtype.bits == 16 || dtype.bits == 32);
  return dtype.lanes == 1 && (is_float || (dtype.code == kDLBfloat && dtype.bits == 16));
}

bool is_host(DLDevice device) { return device.device_type == kDLCPU || device.device_type == kDLCUDAHost; }

bool is_current_gpu(DLDevice device) {
  if (device.device_type == kDLCUDAManaged) return true;  // managed memory belongs to no one GPU
  if (device.device_type != kDLCUDA) return false;
  int current = 0;
  CUDA_CHECK(cudaGetDevice(&current));
  return device.device_id == current;
}

}  // namespace

Borrowed::Borrowed(DLManagedTensorVersioned* managed, cudaStream_t stream)
    : loan_(managed, give_back<DLManagedTensorVersioned>), stream_(stream) {
  // In another major version, the version and the deleter are the only fields that we may read.
  if (managed->version.major != DLPACK_MAJOR_VERSION) {
    throw std::invalid_argument("DLPack major version " + to_string(managed->version.major) + " is unknown");
  }
  read_only_ = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  is_copy_ = (managed->flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0;
  accept(managed->dl_tensor);
}

Borrowed::Borrowed(DLManagedTensor* managed, cudaStream_t stream)
    : loan_(managed, give_back<DLManagedTensor>), stream_(stream) {
  accept(managed->dl_tensor);
}

// The deleter may free the memory, so our kernels must be done with it first.
Borrowed::~Borrowed() {
  if (on_gpu_) CUDA_CHECK_NOTHROW(cudaStreamSynchronize(stream_));
}

void Borrowed::accept(const DLTensor& tensor) {
  if (!is_known(tensor.dtype)) {
    throw std::invalid_argument("dtype (code " + to_string(tensor.dtype.code) + ", " + to_string(tensor.dtype.bits) +
                                " bits, " + to_string(tensor.dtype.lanes) + " lanes) is unknown");
  }
  if (tensor.ndim < 0 || tensor.ndim > Layout::max_dimensions) {
    throw std::invalid_argument(to_string(tensor.ndim) + " dimensions are outside the limit of 0 to 8");
  }
  on_gpu_ = is_current_gpu(tensor.device);
  if (!on_gpu_ && !is_host(tensor.device)) {
    throw std::invalid_argument("the tensor is neither on the host nor on the current GPU");
  }

  layout_.first = static_cast<char*>(tensor.data) + tensor.byte_offset;
  layout_.dtype = tensor.dtype;
  layout_.dimensions = tensor.ndim;
  for (int d = tensor.ndim - 1; d >= 0; --d) {
    if (tensor.shape[d] < 0) throw std::invalid_argument("dimension " + to_string(d) + " has a negative size");
    layout_.shape[d] = tensor.shape[d];
    layout_.strides[d] = tensor.strides != nullptr ? tensor.strides[d] : layout_.count;  // null means packed rows
    layout_.count *= tensor.shape[d];
  }
}

std::vector<float> Borrowed::read() const {
  std::vector<float> values(layout_.count);
  if (!on_gpu_ || layout_.count == 0) {  // a launch of no blocks would be an error
    for (int64_t i = 0; i < layout_.count; ++i) values[i] = load(layout_, i);
    return values;
  }
  const size_t bytes = values.size() * sizeof(float);
  shakedown::DevicePtr<float> packed;
  CUDA_CHECK(cudaMalloc(packed.out(), bytes));
  gather<<<shakedown::divide_rounding_up(layout_.count, 256), 256, 0, stream_>>>(layout_, packed);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpyAsync(values.data(), packed, bytes, cudaMemcpyDeviceToHost, stream_));
  CUDA_CHECK(cudaStreamSynchronize(stream_));
  return values;
}

void Borrowed::scale(float factor) const {
  if (read_only_) throw std::invalid_argument("the tensor is read-only");
  if (is_copy_) throw std::invalid_argument("the tensor is a copy: its producer would never see the change");
  for (int d = 0; d < layout_.dimensions; ++d) {
    const bool broadcast = layout_.count > 0 && layout_.shape[d] > 1 && layout_.strides[d] == 0;
    if (broadcast) throw std::invalid_argument("the tensor is a broadcast: its elements share memory");
  }
  if (!on_gpu_ || layout_.count == 0) {
    for (int64_t i = 0; i < layout_.count; ++i) store(layout_, i, factor * load(layout_, i));
    return;
  }
  multiply<<<shakedown::divide_rounding_up(layout_.count, 256), 256, 0, stream_>>>(layout_, factor);
  CUDA_CHECK(cudaGetLastError());
}

}  // namespace consumer
