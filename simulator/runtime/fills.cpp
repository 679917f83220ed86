#include "runtime/fills.hpp"

#include "runtime/capture.hpp"
#include "runtime/copies.hpp"
#include "runtime/memory.hpp"

namespace shakedown::sim::runtime {
namespace {

std::shared_ptr<FillWork> byte_fill(const cudaPitchedPtr& to, int value, const cudaExtent& extent) {
  const cudaMemsetParams rectangle{to.ptr, to.pitch, static_cast<unsigned char>(value), 1, extent.width, extent.height};
  return std::make_shared<FillWork>(rectangle, extent.depth, to.ysize);
}

std::shared_ptr<FillWork> byte_fill(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return byte_fill({to, pitch, width, height}, value, {width, height, 1});
}

// Despite its name, cudaMemset waits only where the host could see the result.
void fill_synchronously(const std::shared_ptr<FillWork>& fill) {
  const StreamPtr stream = stream_of(nullptr);
  refuse_if_capturing(*stream);
  submit(*stream, fill);
  if (fill->host_can_see) synchronize(*stream);
}

}  // namespace

FillWork::FillWork(const cudaMemsetParams& its_parameters, std::size_t slices, std::size_t slice_rows)
    : Work(cudaGraphNodeTypeMemset),
      parameters(its_parameters),
      extent_{times(parameters.width, parameters.elementSize), parameters.height, slices},
      slice_rows_(slice_rows) {
  const unsigned element = parameters.elementSize;
  require(element == 1 || element == 2 || element == 4);
  if (is_empty(extent_)) return;
  require(reinterpret_cast<Address>(parameters.dst) % element == 0);
  const std::size_t span = span_of({parameters.dst, parameters.pitch, extent_.width, slice_rows}, extent_);
  const MemoryKind kind = given(allocation_for(parameters.dst, span)).kind;
  host_can_see = kind != MemoryKind::device && kind != MemoryKind::constant;
}

void FillWork::run(const Operation& operation) const {
  if (is_empty(extent_)) return;
  const std::size_t pitch = extent_.height == 1 ? extent_.width : parameters.pitch;
  for (std::size_t slice = 0; slice < extent_.depth; ++slice) {
    std::byte* first = static_cast<std::byte*>(parameters.dst) + slice * slice_rows_ * parameters.pitch;
    // The value's low bytes come first, on every host that CUDA supports.
    machine().fill(operation, first, pitch, &parameters.value, parameters.elementSize, extent_.width, extent_.height);
  }
}

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return api_call(__func__, [&] { fill_synchronously(byte_fill(to, bytes, value, bytes, 1)); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return api_call(__func__, [&] { submit(*stream_of(stream), byte_fill(to, bytes, value, bytes, 1)); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return api_call(__func__, [&] { fill_synchronously(byte_fill(to, pitch, value, width, height)); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return api_call(__func__, [&] { submit(*stream_of(stream), byte_fill(to, pitch, value, width, height)); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return api_call(__func__, [&] { fill_synchronously(byte_fill(to, value, extent)); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return api_call(__func__, [&] { submit(*stream_of(stream), byte_fill(to, value, extent)); });
}
