// Takes a benchmark's readings, by either clock.
#pragma once

#include <cstddef>
#include <vector>

#include <shakedown/timing.hpp>

namespace shakedown {

struct WallReading {
  double call = 0;   // seconds until the work returned
  double whole = 0;  // seconds until the device was idle
};

WallReading run_once(const TimedWork& timed);

// Whether events that were `seconds` apart, beyond their own cost, left out much of the work that `wall` measured.
// They do if the work goes into a stream that they don't wait for.
bool events_missed_work(double seconds, const WallReading& wall);

struct TimingMethod {
  Clock clock;
  int rounds = 0;
  std::size_t eviction_bytes = 0;  // to read before each reading of the GPU's clock
};

// Adds a reading to each work in each round, after a warm-up. They take turns, so that a slow moment of the machine
// falls on all alike. The result says whether the readings are the GPU's: if its clock can't time them all, it times
// none.
bool time_in_turn(const std::vector<TimedWork*>& all, const TimingMethod& method);

}  // namespace shakedown
