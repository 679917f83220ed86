#include "runtime/streams.hpp"

#include <algorithm>
#include <array>

#include "runtime/capture.hpp"
#include "runtime/devices.hpp"
#include "runtime/pools.hpp"
#include "support/text.hpp"

namespace shakedown::sim::runtime {
namespace {

constexpr int least_priority = 0, greatest_priority = -5;

bool null_means_per_thread = false;

StreamPtr new_stream(const std::string& name) {
  static unsigned long long last_id = 0;
  auto stream = std::make_shared<Stream>();
  stream->gpu = current_gpu();
  stream->id = ++last_id;
  stream->name = settings().gpus == 1 ? name : format("%s of GPU %d", name.c_str(), stream->gpu);
  return stream;
}

StreamPtr legacy_stream() {
  StreamPtr& stream = gpu_state(current_gpu()).legacy_stream;
  if (stream == nullptr) {
    stream = new_stream("the default stream");
    stream->legacy = true;
  }
  return stream;
}

StreamPtr per_thread_stream() {
  // Handles need no destructor, so they still serve while the thread ends.
  thread_local std::array<cudaStream_t, 32> handles{};
  static int threads = 0;
  cudaStream_t& handle = handles.at(current_gpu());
  if (find_object(handle) == nullptr) give_handle(&handle, new_stream(format("per-thread stream %d", ++threads)));
  return object_of<Stream>(handle, cudaErrorInvalidResourceHandle);
}

void create_stream(cudaStream_t* handle, unsigned flags, int priority) {
  static int created = 0;
  require(handle != nullptr && (flags & ~cudaStreamNonBlocking) == 0);
  const StreamPtr stream = new_stream(format("stream %d", ++created));
  stream->blocking = flags == cudaStreamDefault;
  stream->priority = std::clamp(priority, greatest_priority, least_priority);
  give_handle(handle, stream);
}

// What a wait for the stream covers.
VectorClock work_of(Stream& stream) {
  refuse_if_capturing(stream);
  return stream.legacy ? next_waits_for(stream) : stream.end;
}

}  // namespace

StreamPtr stream_of(cudaStream_t handle) {
  if (handle == nullptr) return null_means_per_thread ? per_thread_stream() : legacy_stream();
  if (handle == cudaStreamLegacy) return legacy_stream();
  if (handle == cudaStreamPerThread) return per_thread_stream();
  return object_of<Stream>(handle, cudaErrorInvalidResourceHandle);
}

VectorClock next_waits_for(Stream& stream) {
  const Gpu& gpu = gpu_state(stream.gpu);
  VectorClock after = stream.end;
  after.join(gpu.peer_copies);
  if (stream.legacy) {
    refuse_if_blocking_stream_captures(stream.gpu);
    after.join(gpu.blocking_work);
  } else if (stream.blocking && gpu.legacy_stream != nullptr) {
    after.join(gpu.legacy_stream->end);
  }
  return after;
}

void extend(Stream& stream, const VectorClock& end) {
  Gpu& gpu = gpu_state(stream.gpu);
  stream.end.join(end);
  gpu.all_work.join(end);
  if (stream.blocking) gpu.blocking_work.join(end);
}

void submit(Stream& stream, const WorkPtr& work) {
  if (stream.capture != nullptr) return capture_work(stream, work);
  extend(stream, work->start(next_waits_for(stream), stream.name));
}

void synchronize(Stream& stream) { wait_for(work_of(stream)); }

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): it must not clash with a user's name
void __shakedown_use_per_thread_streams() { null_means_per_thread = true; }

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return api_call(__func__, [&] { create_stream(stream, cudaStreamDefault, least_priority); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api_call(__func__, [&] { create_stream(stream, flags, least_priority); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api_call(__func__, [&] { create_stream(stream, flags, priority); });
}

// Its work stays queued.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call(__func__, [&] {
    leave_capture(*object_of<Stream>(stream, cudaErrorInvalidResourceHandle));
    remove_object(stream);
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api_call(__func__,
                  [&] { given(flags) = stream_of(stream)->blocking ? cudaStreamDefault : cudaStreamNonBlocking; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api_call(__func__, [&] { given(priority) = stream_of(stream)->priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* gpu) {
  return api_call(__func__, [&] { given(gpu) = stream_of(stream)->gpu; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api_call(__func__, [&] { given(id) = stream_of(stream)->id; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api_call(__func__, [&] {
    if (least != nullptr) *least = least_priority;
    if (greatest != nullptr) *greatest = greatest_priority;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call(__func__, [&] {
    synchronize(*stream_of(stream));
    release_spare_pool_memory();
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api_call(__func__, [&] {
    const StreamPtr asked = stream_of(stream);
    asked->poll.ask(work_of(*asked));
  });
}
