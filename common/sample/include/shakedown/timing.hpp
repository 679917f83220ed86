// Checks and times the versions of one job, beside the ceiling that the hardware sets for it, or a library's version.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <shakedown/metric_names.hpp>
#include <shakedown/run.hpp>
#include <shakedown/statistics.hpp>

namespace shakedown {

// It may return with work still queued: the clock stops when the device is idle.
using Work = std::function<void()>;

// Prints and records the median time of work that has no ceiling. `prepare` runs before each run, off the clock.
void report_time(Run& run, const std::string& name, const Work& work, const Work& prepare = {});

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
  explicit JobSize(std::size_t bytes);
  explicit JobSize(Flops flops);
  explicit JobSize(StepCount step_count);

  std::string text;  // "64.0 MB"
  double amount;     // divided by seconds, this gives `rate_unit`
  const char* rate_unit;
  std::size_t steps = 0;  // only for a job that is counted in steps
};

class Benchmark {
 public:
  using Check = std::function<void(const std::string& version)>;

  // With what one run of the job counts as moved, or as computed.
  Benchmark(Run& run, std::size_t bytes);
  Benchmark(Run& run, Flops flops);
  Benchmark(Run& run, StepCount steps);

  // List them from plain to fast. `prepare` runs before each run, off the clock.
  Benchmark& version(std::string name, Work work, Work prepare = {});
  // Work that no version can beat. With several, the slowest is the ceiling.
  Benchmark& ceiling(std::string name, Work work);
  // In place of a ceiling: the same job by a library, checked and timed as a version is. Libraries are slow to start,
  // so `set_up` is called only under --bench. It gives no work if the library is not installed.
  Benchmark& peer(std::string name, const std::function<Work()>& set_up);

  // For each version and peer: `poison`, run, `check`.
  void check(const Work& poison, const Check& check) const;
  // Checks them all, times them in turn, and checks them again. Then it prints a table and records the metrics.
  // On the simulated GPU, it only checks them.
  void check_and_time(const Work& poison, const Check& check);

 private:
  struct Entry {
    std::string name;
    Work work;
    Work prepare;
    std::vector<double> seconds;
  };

  void report() const;

  Run& run_;
  JobSize size_;
  std::vector<Entry> versions_;
  std::vector<Entry> ceilings_;
  std::vector<Entry> peers_;
};

}  // namespace shakedown
