// One piece of a stream's work: a kernel, a copy, a fill, an allocation or a free.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "support/host_site.hpp"

namespace shakedown::sim {

// For each timeline, how many of its operations are known to have ended. A timeline is a sequence of operations of
// which each waits for the one before, as a stream is.
class VectorClock {
 public:
  std::uint64_t operator[](std::size_t timeline) const { return timeline < ticks_.size() ? ticks_[timeline] : 0; }
  void raise(std::size_t timeline, std::uint64_t tick) {
    if (timeline >= ticks_.size()) ticks_.resize(timeline + 1);
    ticks_[timeline] = std::max(ticks_[timeline], tick);
  }
  void join(const VectorClock& other) {
    for (std::size_t timeline = other.ticks_.size(); timeline-- > 0;) raise(timeline, other.ticks_[timeline]);
  }

 private:
  std::vector<std::uint64_t> ticks_;
};

struct Operation {
  std::string what;  // as in "cudaMemcpyAsync in stream 2", or "the kernel scale in the default stream"
  HostSite site;     // where the host queued it
  std::size_t timeline = 0;
  std::uint64_t tick = 0;  // its place on the timeline, from 1
  VectorClock after;       // what the program made it wait for

  bool waits_for(const Operation& other) const { return after[other.timeline] >= other.tick; }
};

}  // namespace shakedown::sim
