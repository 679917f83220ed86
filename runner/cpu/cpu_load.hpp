// A burn-in's checked load on every CPU core. A child runs it, so that a core that crashes it can't end the runner.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "process/children.hpp"
#include "report/records.hpp"

namespace shakedown {

class CpuLoad {
 public:
  // One round of work on that core. It returns whether the result was right. Many threads call it at once.
  using Round = std::function<bool(int core)>;
  static Round checked_product();

  // Starts a thread on each core that this process may use. The GPUs' loads need some of the CPU too.
  explicit CpuLoad(std::size_t gpus, const Round& round = checked_product());

  // The load's record if it has ended by itself, as it does at its first wrong result. It never waits.
  std::optional<Record> poll();
  // Ends a load that `poll` has not found ended. Both throw Interrupted.
  Record finish(double patience_seconds = 30);

  struct Shared;

 private:
  Record record_of(const Outcome& outcome, double work_ended) const;  // The time counts from the load's start.

  std::shared_ptr<Shared> shared_;
  Children child_;
};

}  // namespace shakedown
