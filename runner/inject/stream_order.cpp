#include "inject/stream_order.hpp"

#include <algorithm>

namespace shakedown {
namespace {

void advance(StreamOrder::Point& point, const StreamOrder::Point& at_least) {
  for (const auto& [stream, count] : at_least) point[stream] = std::max(point[stream], count);
}

}  // namespace

StreamOrder::Point StreamOrder::end_of(StreamId stream) {
  Stream& state = streams_[stream];
  // The legacy default stream and every stream that isn't non-blocking wait for each other.
  if (stream == legacy_stream) {
    for (const auto& [id, other] : streams_) {
      if (other.waits_for_legacy) advance(state.end, other.end);
    }
  } else if (state.waits_for_legacy) {
    advance(state.end, streams_[legacy_stream].end);
  }
  return state.end;
}

void StreamOrder::add_work(StreamId stream) {
  if (streams_[stream].capture != 0) return;  // recorded, not run
  end_of(stream);
  streams_[stream].end[stream] = ++queued_[stream];
}

void StreamOrder::observe(const Call& call) {
  constexpr int non_blocking = 1;
  switch (call.action) {
    case Action::create_stream: streams_[call.made()] = {{}, (call.option & non_blocking) == 0}; break;
    case Action::record_event: events_[call.event] = {end_of(call.stream), streams_[call.stream].capture}; break;
    case Action::wait_for_event: wait_for_event(call.stream, events_[call.event]); break;
    case Action::destroy_event: events_.erase(call.event); break;
    case Action::begin_capture: streams_[call.stream].capture = call.stream; break;
    case Action::end_capture: end_capture(call.stream); break;
    case Action::finish_stream: advance(finished_, end_of(call.stream)); break;
    case Action::finish_event: advance(finished_, events_[call.event].point); break;
    case Action::free:  // waits for the whole device
    case Action::end_context:
    case Action::finish_device: finished_ = queued_; break;
    default:
      if (call.blocks_host) advance(finished_, end_of(call.stream));
  }
}

void StreamOrder::wait_for_event(StreamId stream, const Event& event) {
  if (event.capture != 0) {
    streams_[stream].capture = event.capture;
  } else {
    advance(streams_[stream].end, event.point);
  }
}

void StreamOrder::end_capture(StreamId origin) {
  for (auto& [id, stream] : streams_) {
    if (stream.capture == origin) stream.capture = 0;
  }
  for (auto& [id, event] : events_) {
    if (event.capture == origin) event = {};
  }
}

bool StreamOrder::has_passed(const Point& point) const {
  return std::all_of(point.begin(), point.end(), [&](const auto& part) {
    const auto found = finished_.find(part.first);
    return found != finished_.end() && found->second >= part.second;
  });
}

std::set<StreamId> StreamOrder::busy_streams() const {
  std::set<StreamId> busy;
  for (const auto& [stream, count] : queued_) {
    if (!has_passed({{stream, count}})) busy.insert(stream);
  }
  return busy;
}

}  // namespace shakedown
