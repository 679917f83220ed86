#include "runtime/copies.hpp"

#include <cstring>

#include "runtime/capture.hpp"
#include "runtime/devices.hpp"
#include "runtime/memory.hpp"
#include "runtime/program_end.hpp"

namespace shakedown::sim::runtime {
namespace {

using Side = CopyWork::Side;

void* byte_of(const cudaPitchedPtr& memory, std::size_t slice, std::size_t row) {
  return static_cast<std::byte*>(memory.ptr) + (slice * memory.ysize + row) * memory.pitch;
}

cudaPitchedPtr moved_to(cudaPitchedPtr memory, const cudaPos& position, const cudaExtent& extent) {
  require(memory.ptr != nullptr);
  require(plus(position.x, extent.width) <= memory.pitch, cudaErrorInvalidPitchValue);
  const std::size_t rows = plus(times(position.z, memory.ysize), position.y);
  const std::size_t offset = plus(times(rows, memory.pitch), position.x);
  memory.ptr = reinterpret_cast<void*>(plus(reinterpret_cast<Address>(memory.ptr), offset));
  return memory;
}

Side side_of(const cudaPitchedPtr& memory, const cudaExtent& extent) {
  const Allocation* allocation = allocation_for(memory.ptr, span_of(memory, extent));
  if (allocation == nullptr) return Side::pageable;
  if (allocation->kind == MemoryKind::managed) return Side::managed;
  const bool on_gpu = allocation->kind == MemoryKind::device || allocation->kind == MemoryKind::constant;
  return on_gpu ? Side::device : Side::pinned;
}

bool is_host(Side side) { return side == Side::pageable || side == Side::pinned; }

// Pinned and managed memory can play either part.
bool can_be(Side side, bool device) { return side != (device ? Side::pageable : Side::device); }

cudaMemcpy3DParms pitched_copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                               std::size_t width, std::size_t height, cudaMemcpyKind kind) {
  cudaMemcpy3DParms copy{};
  copy.dstPtr = {to, to_pitch, width, height};
  copy.srcPtr = {const_cast<void*>(from), from_pitch, width, height};
  copy.extent = {width, height, 1};
  copy.kind = kind;
  return copy;
}

void queue_copy(const std::shared_ptr<CopyWork>& copy, Stream& stream) {
  if (stream.capture != nullptr) return submit(stream, copy);
  const bool host_waits = copy->to_side == Side::pageable || (is_host(copy->to_side) && is_host(copy->from_side));
  if (!host_waits && copy->from_side == Side::pageable) copy->stage();
  submit(stream, copy);
  if (host_waits) synchronize(stream);
}

cudaMemcpy3DParms peer_copy(void* to, int to_gpu, const void* from, int from_gpu, std::size_t bytes) {
  gpu_state(to_gpu);
  gpu_state(from_gpu);
  return linear_copy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

// It follows all earlier work of the three GPUs, and precedes all their later work. The host does not wait.
void copy_between_gpus(void* to, int to_gpu, const void* from, int from_gpu, std::size_t bytes) {
  const auto copy = std::make_shared<CopyWork>(peer_copy(to, to_gpu, from, from_gpu, bytes));
  const StreamPtr stream = stream_of(nullptr);
  refuse_if_capturing(*stream);
  for (const int gpu : {current_gpu(), to_gpu, from_gpu}) extend(*stream, gpu_state(gpu).all_work);
  submit(*stream, copy);
  for (const int gpu : {current_gpu(), to_gpu, from_gpu}) {
    gpu_state(gpu).peer_copies.join(stream->end);
    gpu_state(gpu).all_work.join(stream->end);
  }
}

void check_batch_attributes(const cudaMemcpyAttributes* attributes, const std::size_t* first_copies,
                            std::size_t attribute_count, std::size_t copy_count) {
  require(attributes != nullptr && first_copies != nullptr && attribute_count > 0 && first_copies[0] == 0);
  for (std::size_t i = 0; i < attribute_count; ++i) {
    const cudaMemcpySrcAccessOrder order = attributes[i].srcAccessOrder;
    require(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny);
    require(first_copies[i] < copy_count && (i == 0 || first_copies[i] > first_copies[i - 1]));
  }
}

}  // namespace

std::size_t span_of(const cudaPitchedPtr& memory, const cudaExtent& extent) {
  require(extent.depth == 1 || extent.height <= memory.ysize);
  const std::size_t earlier_rows = plus(times(extent.depth - 1, memory.ysize), extent.height - 1);
  require(earlier_rows == 0 || extent.width <= memory.pitch);
  return plus(times(earlier_rows, memory.pitch), extent.width);
}

CopyWork::CopyWork(const cudaMemcpy3DParms& its_parameters)
    : Work(cudaGraphNodeTypeMemcpy), parameters(its_parameters) {
  const cudaMemcpyKind kind = parameters.kind;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  require(parameters.srcArray == nullptr && parameters.dstArray == nullptr);
  if (is_empty(parameters.extent)) return;
  to_ = moved_to(parameters.dstPtr, parameters.dstPos, parameters.extent);
  from_ = moved_to(parameters.srcPtr, parameters.srcPos, parameters.extent);
  to_side = side_of(to_, parameters.extent);
  from_side = side_of(from_, parameters.extent);
  if (kind == cudaMemcpyDefault) return;
  require(can_be(to_side, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice));
  require(can_be(from_side, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice));
}

void CopyWork::stage() {
  const cudaExtent& extent = parameters.extent;
  staged_.resize(extent.width * extent.height * extent.depth);
  const cudaPitchedPtr packed{staged_.data(), extent.width, extent.width, extent.height};
  for (std::size_t slice = 0; slice < extent.depth; ++slice) {
    for (std::size_t row = 0; row < extent.height; ++row) {
      std::memcpy(byte_of(packed, slice, row), byte_of(from_, slice, row), extent.width);
    }
  }
  from_ = packed;
}

void CopyWork::run(const Operation& operation) const {
  const cudaExtent& extent = parameters.extent;
  const bool uses_pageable = to_side == Side::pageable || (from_side == Side::pageable && staged_.empty());
  if (is_empty(extent) || (uses_pageable && program_has_ended())) return;
  for (std::size_t slice = 0; slice < extent.depth; ++slice) {
    machine().copy(operation, byte_of(to_, slice, 0), to_.pitch, byte_of(from_, slice, 0), from_.pitch, extent.width,
                   extent.height);
  }
}

cudaMemcpy3DParms linear_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return pitched_copy(to, bytes, from, bytes, bytes, 1, kind);
}

void copy_synchronously(const cudaMemcpy3DParms& parameters) {
  const auto copy = std::make_shared<CopyWork>(parameters);
  const StreamPtr stream = stream_of(nullptr);
  refuse_if_capturing(*stream);
  if (is_empty(parameters.extent)) return;
  if (copy->to_side == Side::device && copy->from_side == Side::device) return submit(*stream, copy);
  if (copy->to_side == Side::device && copy->from_side == Side::pageable) {
    // The call returns once the source is read, which may be before the copy lands.
    wait_for(next_waits_for(*stream));
    submit(*stream, copy);
    return run_until(stream->end);
  }
  submit(*stream, copy);
  synchronize(*stream);
}

void copy_asynchronously(const cudaMemcpy3DParms& parameters, Stream& stream) {
  const auto copy = std::make_shared<CopyWork>(parameters);
  if (!is_empty(parameters.extent)) queue_copy(copy, stream);
}

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return api_call(__func__, [&] { copy_synchronously(linear_copy(to, from, bytes, kind)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call(__func__, [&] { copy_asynchronously(linear_copy(to, from, bytes, kind), *stream_of(stream)); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return api_call(__func__,
                  [&] { copy_synchronously(pitched_copy(to, to_pitch, from, from_pitch, width, height, kind)); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return api_call(__func__, [&] {
    copy_asynchronously(pitched_copy(to, to_pitch, from, from_pitch, width, height, kind), *stream_of(stream));
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return api_call(__func__, [&] { copy_synchronously(given(copy)); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return api_call(__func__, [&] { copy_asynchronously(given(copy), *stream_of(stream)); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_gpu, const void* from, int from_gpu, size_t bytes) {
  return api_call(__func__, [&] { copy_between_gpus(to, to_gpu, from, from_gpu, bytes); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_gpu, const void* from, int from_gpu, size_t bytes,
                                cudaStream_t stream) {
  return api_call(__func__,
                  [&] { copy_asynchronously(peer_copy(to, to_gpu, from, from_gpu, bytes), *stream_of(stream)); });
}

// The copies run in the order of the list, which is one of the orders that a GPU may choose.
cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* first_copies, size_t attribute_count,
                                 cudaStream_t stream) {
  return api_call(__func__, [&] {
    const StreamPtr target = stream_of(stream);
    require(!target->legacy && to != nullptr && from != nullptr && bytes != nullptr);
    refuse_if_capturing(*target);
    check_batch_attributes(attributes, first_copies, attribute_count, count);

    std::vector<std::shared_ptr<CopyWork>> copies(count);
    for (size_t i = 0, set = 0; i < count; ++i) {
      if (set + 1 < attribute_count && first_copies[set + 1] == i) ++set;
      copies[i] = std::make_shared<CopyWork>(linear_copy(to[i], from[i], bytes[i], cudaMemcpyDefault));
      const bool read_now = attributes[set].srcAccessOrder == cudaMemcpySrcAccessOrderDuringApiCall;
      if (read_now && copies[i]->from_side != Side::device) copies[i]->stage();
    }
    for (const auto& copy : copies) submit(*target, copy);
  });
}
