// What a lesson sees of the harness. Nothing here passes or waives a sample.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <cuda_runtime.h>

#include <shakedown/compare.hpp>
#include <shakedown/description.hpp>
#include <shakedown/result.hpp>
#include <shakedown/step.hpp>

namespace shakedown {

// Whether this program was built for the simulated GPU. That GPU has no time, so a lesson must print no speed there.
#ifdef SHAKEDOWN_SIMULATOR
inline constexpr bool simulated = true;
#else
inline constexpr bool simulated = false;
#endif

// A sample's `--NAME TEXT` option, such as a path. It has no default, so the sample must also run without it.
struct TextOption {
  const char* name = "";
  const char* placeholder = "";  // what --help calls the text, such as FOLDER
  const char* help = "";
};

// What the command line asked of the lesson.
struct Settings {
  int device = 0;
  bool bench = false;
  std::map<std::string, std::size_t> sizes;
  std::map<std::string, std::string> texts = {};  // only those that were given
};

class Run {
 public:
  Run(Description sample, Settings settings, DeviceFacts gpu);

  int device() const { return settings_.device; }
  bool bench() const { return settings_.bench; }
  std::size_t value(const SizeOption& option) const;
  std::optional<std::string> text(const TextOption& option) const;
  const DeviceFacts& gpu() const { return gpu_; }
  // For a need that the sample declared with `uses_if_present`. A compute capability must be met by the GPU, and
  // by the code that was built for it.
  bool has(const Need& need) const;

  cudaMemLocation device_location() const { return {cudaMemLocationTypeDevice, device()}; }
  int host_numa_node() const;
  // The kind of host pool that this GPU has: a plain one if it can, and otherwise one on its nearest NUMA node.
  cudaMemLocation host_pool_location() const;

  // Each fails the sample at a mismatch. A pointer is to host memory with as many values as `expected`.
  template <class T>
  void expect_near(const std::string& what, const T* actual, const std::vector<T>& expected, Tolerance tolerance) {
    const Step step("check " + what);
    compared(what, expected.size(), find_mismatch(actual, expected.data(), expected.size(), tolerance));
  }
  template <class T>
  void expect_near(const std::string& what, const std::vector<T>& actual, const std::vector<T>& expected,
                   Tolerance tolerance) {
    expect_same_size(what, actual.size(), expected.size());
    expect_near(what, actual.data(), expected, tolerance);
  }
  template <class Values, class T>
  void expect_equal(const std::string& what, const Values& actual, const std::vector<T>& expected) {
    expect_near<T>(what, actual, expected, Tolerance{});
  }

  // A claim about what CUDA did. It can fail the sample, but only a comparison of values can pass it.
  static void expect(const std::string& claim, bool holds);

  // On the simulated GPU, these three record nothing.
  void metric(const std::string& name, double value, const std::string& unit);
  void timeline(Chart chart);
  // Hands the runner the latest figures of a long test. It plots them, and keeps them if the sample then hangs.
  void progress(const std::vector<Metric>& figures);

  // The harness's timing calls this, so that the result is not compared with one that the wall clock timed.
  void note_gpu_clock() { gpu_clock_ = true; }

  bool gpu_clock() const { return gpu_clock_; }
  std::size_t values_compared() const { return values_compared_; }
  const std::vector<Metric>& metrics() const { return metrics_; }
  const std::vector<Chart>& timelines() const { return timelines_; }

 private:
  friend class Benchmark;

  void compared(const std::string& what, std::size_t count, const std::optional<std::string>& mismatch);
  static void expect_same_size(const std::string& what, std::size_t actual, std::size_t expected);

  Description sample_;
  Settings settings_;
  DeviceFacts gpu_;
  std::size_t values_compared_ = 0;
  std::size_t progress_reports_ = 0;
  bool checking_again_ = false;  // after a benchmark's timed runs, when only a mismatch is worth a line
  bool gpu_clock_ = false;
  std::vector<Metric> metrics_;
  std::vector<Chart> timelines_;
};

}  // namespace shakedown
