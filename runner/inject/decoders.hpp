// Turns the arguments of a driver call into an event.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "inject/call_layout.hpp"
#include "inject/events.hpp"

namespace shakedown::inject {

// The arguments of one call, as a decoder sees them.
struct Input : Arguments {
  bool per_thread_default = false;  // in this form of the call, a null stream means the thread's own default stream

  StreamId stream_of(Handle handle) const;
  StreamId stream() const { return stream_of(has("hStream") ? get("hStream") : 0); }
};

struct Decoder {
  std::string_view call;  // with its version suffix
  std::size_t event_index;
  std::function<Event(const Input&)> decode;
};

const std::vector<Decoder>& decoders();
const Decoder* find_decoder(std::string_view call);  // null if it has none

}  // namespace shakedown::inject
