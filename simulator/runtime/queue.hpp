// The work that is queued and has not run. It runs as late as it can, so that a missing wait shows.
//
// A vector clock stands for a set of operations, along with all that they wait for. That is the only form of order
// here: a stream, an event and a graph's node each hold a clock, and to wait for one is to run its set.
#pragma once

#include "runtime/work.hpp"

namespace shakedown::sim::runtime {

bool has_run(const VectorClock& clock);

// These run work without telling the host, so they order nothing.
void run_until(const VectorClock& clock);
void run_everything();

// The host waits, so whatever it queues later follows the clock. A finding ends the call with the sticky error.
void wait_for(const VectorClock& clock);
void wait_for_everything();

// The state of a loop that polls a stream or an event.
class Poll {
 public:
  // Like `wait_for` if the work has run, and cudaErrorNotReady otherwise. What one call asks for, the next one runs.
  void ask(const VectorClock& clock);

 private:
  VectorClock asked_;
};

}  // namespace shakedown::sim::runtime
