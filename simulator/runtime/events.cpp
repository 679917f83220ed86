#include "runtime/events.hpp"

#include <optional>

#include "runtime/capture.hpp"
#include "runtime/devices.hpp"
#include "runtime/pools.hpp"
#include "runtime/streams.hpp"

namespace shakedown::sim::runtime {
namespace {

// It is positive, so that no program divides by zero, and far too short to be taken for a measurement.
constexpr float elapsed_milliseconds = 1e-6F;

struct Event : Object {
  bool timed = true, recorded = false;
  VectorClock clock;
  Poll poll;
  std::optional<CapturePoint> captured;  // if it was last recorded in a capturing stream
};

std::shared_ptr<Event> event_of(cudaEvent_t handle) { return object_of<Event>(handle, cudaErrorInvalidResourceHandle); }

// An event that the host can wait for.
std::shared_ptr<Event> uncaptured_event_of(cudaEvent_t handle) {
  std::shared_ptr<Event> event = event_of(handle);
  if (event->captured) invalidate(*event->captured->capture, cudaErrorCapturedEvent);
  return event;
}

class EventWork : public Work {
 public:
  EventWork(cudaGraphNodeType its_type, cudaEvent_t event) : Work(its_type), event_(event_of(event)) {}

  VectorClock start(const VectorClock& after, const std::string& /*place*/) const override {
    if (type == cudaGraphNodeTypeEventRecord) {
      event_->clock = after;
      event_->recorded = true;
      event_->captured.reset();
      event_->poll = {};
    }
    VectorClock end = after;
    end.join(event_->clock);
    return end;
  }

 private:
  std::shared_ptr<Event> event_;
};

void create_event(cudaEvent_t* handle, unsigned flags) {
  if ((flags & cudaEventInterprocess) != 0) not_simulated("cudaEventInterprocess");
  require((flags & ~(cudaEventBlockingSync | cudaEventDisableTiming)) == 0);
  const auto event = std::make_shared<Event>();
  event->gpu = current_gpu();
  event->timed = (flags & cudaEventDisableTiming) == 0;
  give_handle(handle, event);
}

void record_event(cudaEvent_t handle, Stream& stream, unsigned flags) {
  const std::shared_ptr<Event> event = event_of(handle);
  require(event->gpu == stream.gpu, cudaErrorInvalidResourceHandle);
  require(flags <= cudaEventRecordExternal);
  require(flags == cudaEventRecordDefault || stream.capture != nullptr, cudaErrorIllegalState);
  if (stream.capture != nullptr && flags == cudaEventRecordDefault) {
    event->captured = capture_point(stream);
  } else {
    submit(stream, event_record_work(handle));
  }
}

void wait_for_event(Stream& stream, cudaEvent_t handle, unsigned flags) {
  const std::shared_ptr<Event> event = event_of(handle);
  require(flags <= cudaEventWaitExternal);
  require(flags == cudaEventWaitDefault || stream.capture != nullptr, cudaErrorIllegalState);
  if (flags == cudaEventWaitDefault && event->captured) return join_capture(stream, *event->captured);
  if (flags == cudaEventWaitDefault && stream.capture != nullptr) {
    if (event->recorded) invalidate(*stream.capture, cudaErrorStreamCaptureIsolation);
    return;
  }
  submit(stream, event_wait_work(handle));
}

}  // namespace

WorkPtr event_record_work(cudaEvent_t event) {
  return std::make_shared<EventWork>(cudaGraphNodeTypeEventRecord, event);
}
WorkPtr event_wait_work(cudaEvent_t event) { return std::make_shared<EventWork>(cudaGraphNodeTypeWaitEvent, event); }

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api_call(__func__, [&] { create_event(event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call(__func__, [&] { create_event(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call(__func__, [&] {
    event_of(event);
    remove_object(event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call(__func__, [&] { record_event(event, *stream_of(stream), cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api_call(__func__, [&] { record_event(event, *stream_of(stream), flags); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api_call(__func__, [&] { wait_for_event(*stream_of(stream), event, flags); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call(__func__, [&] {
    wait_for(uncaptured_event_of(event)->clock);
    release_spare_pool_memory();
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call(__func__, [&] {
    const auto asked = uncaptured_event_of(event);
    asked->poll.ask(asked->clock);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api_call(__func__, [&] {
    require(milliseconds != nullptr);
    const auto first = uncaptured_event_of(start), last = uncaptured_event_of(end);
    require(first->timed && first->recorded && last->timed && last->recorded && first->gpu == last->gpu,
            cudaErrorInvalidResourceHandle);
    // A program may wait for `end` alone, when `start` came first and is in another stream.
    run_until(first->clock);
    last->poll.ask(last->clock);
    wait_for(first->clock);
    *milliseconds = elapsed_milliseconds;
  });
}
