// Checks and times the versions of one job, beside the ceiling that the hardware sets for it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <shakedown/run.hpp>

namespace shakedown {

double median(std::vector<double> values);

// It may return with work still queued: the clock stops when the device is idle.
using Work = std::function<void()>;

// Prints and records the median time of work that has no ceiling. `prepare` runs before each run, off the clock.
void report_time(Run& run, const std::string& name, const Work& work, const Work& prepare = {});

class Benchmark {
 public:
  using Check = std::function<void(const std::string& version)>;

  // `bytes` is what one run of the job counts as moved.
  Benchmark(Run& run, std::size_t bytes) : run_(run), bytes_(bytes) {}

  // List them from plain to fast. `prepare` runs before each run, off the clock.
  Benchmark& version(std::string name, Work work, Work prepare = {});
  // Work that no version can beat. With several, the slowest is the ceiling.
  Benchmark& ceiling(std::string name, Work work);

  // For each version: `poison`, run, `check`. Then it times them all in turn, prints a table and records the metrics.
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
  std::size_t bytes_;
  std::vector<Entry> versions_;
  std::vector<Entry> ceilings_;
};

}  // namespace shakedown
