// Checks and times the versions of one job, beside the ceiling that the hardware sets for it, or a library's version.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <shakedown/clock.hpp>
#include <shakedown/metric_names.hpp>
#include <shakedown/run.hpp>
#include <shakedown/statistics.hpp>

namespace shakedown {

// It may return with work still queued: the clock stops when that is done.
using Work = std::function<void()>;

// Prints and records the median time of work that has no ceiling. `prepare` runs before each run, off the clock.
void report_time(Run& run, const std::string& name, const Work& work, const Work& prepare = {},
                 Clock clock = gpu_clock());

// A version, a ceiling or a peer, with its readings.
struct TimedWork {
  std::string name;
  Work work;
  Work prepare;
  std::vector<double> seconds;
};

// Floating-point operations.
struct Flops {
  double count = 0;
};

// For a job of many short steps, whose time is the cost of starting each. The table then gives the time of one step.
struct StepCount {
  std::size_t count = 1;
};

// How much one run of a job does.
struct JobSize {
  explicit JobSize(std::size_t byte_count);
  explicit JobSize(Flops flops);
  explicit JobSize(StepCount step_count);

  std::string text;  // "64.0 MB"
  double amount;     // divided by seconds, this gives `rate_unit`
  const char* rate_unit;
  std::size_t steps = 0;  // only for a job that is counted in steps
  std::size_t bytes = 0;  // only for one that is counted in bytes
};

class Benchmark {
 public:
  using Check = std::function<void(const std::string& version)>;

  // With what one run of the job counts as moved, or as computed. The clock is that of --bench. Without
  // --bench the readings are quick ones by the wall clock, which need no memory and no kernel of the harness's.
  Benchmark(Run& run, std::size_t bytes, Clock clock = gpu_clock());
  Benchmark(Run& run, Flops flops, Clock clock = gpu_clock());
  Benchmark(Run& run, StepCount steps, Clock clock = wall_clock);

  // List them from plain to fast. `prepare` runs before each run, off the clock.
  Benchmark& version(std::string name, Work work, Work prepare = {});
  // Work that no version can beat. With several, the slowest is the ceiling.
  Benchmark& ceiling(std::string name, Work work);
  // In place of a ceiling: the same job by a library, checked and timed as a version is. Libraries are slow to start,
  // so `set_up` is called only under --bench. It gives no work if the library is not installed.
  Benchmark& peer(std::string name, const std::function<Work()>& set_up);
  // The same, for a library that offers several algorithms. This times them at once, and keeps the fastest.
  Benchmark& tuned_peer(const std::string& name, const std::function<std::vector<Work>()>& set_up);
  // For inputs that are easy to check and flatter the speed. Under --bench, `put_in` replaces them with realistic ones
  // for the timed runs, and `put_back` restores them for the second check.
  Benchmark& timed_inputs(Work put_in, Work put_back);

  // For each version and peer: `poison`, run, `check`.
  void check(const Work& poison, const Check& check) const;
  // Checks them all, times them in turn, and checks them again. Then it prints a table and records the metrics.
  // On the simulated GPU, it only checks them.
  void check_and_time(const Work& poison, const Check& check);

 private:
  void report() const;

  Run& run_;
  JobSize size_;
  Clock clock_;
  std::vector<TimedWork> versions_;
  std::vector<TimedWork> ceilings_;
  std::vector<TimedWork> peers_;
  Work put_in_timed_inputs_;
  Work put_back_checked_inputs_;
};

}  // namespace shakedown
