// Which streams may still be busy, as far as the program can know: work counts as finished only once a call has
// guaranteed it. So a missing synchronize is found every time, however fast the kernel.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "inject/call.hpp"

namespace shakedown {

class StreamOrder {
 public:
  void observe(const Call& call);  // one that succeeded
  void add_work(StreamId stream);

  std::set<StreamId> busy_streams() const;

  // For each stream, how many pieces of its work come before some point.
  using Point = std::map<StreamId, std::uint64_t>;
  Point end_of(StreamId stream);
  bool has_passed(const Point& point) const;

 private:
  struct Stream {
    Point end;
    bool waits_for_legacy = true;
    StreamId capture = 0;  // the stream that began the capture that this one is in
  };
  struct Event {
    Point point;
    StreamId capture = 0;
  };

  void wait_for_event(StreamId stream, const Event& event);
  void end_capture(StreamId origin);

  std::map<StreamId, Stream> streams_;
  std::map<std::uint64_t, Event> events_;
  Point queued_;
  Point finished_;
};

}  // namespace shakedown
