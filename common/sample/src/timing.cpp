#include <shakedown/timing.hpp>

#include <chrono>
#include <stdexcept>
#include <utility>

#include <shakedown/check.hpp>
#include <shakedown/text.hpp>

#include "benchmark_summary.hpp"

namespace shakedown {
namespace {

int timed_rounds(const Run& run) { return run.bench() ? 15 : 3; }

double time_once(const std::string& name, const Work& work, const Work& prepare) {
  if (prepare) prepare();
  CUDA_CHECK(cudaDeviceSynchronize());
  const Step step(name);
  const auto start = std::chrono::steady_clock::now();
  work();
  CUDA_CHECK(cudaDeviceSynchronize());
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  CUDA_CHECK(cudaGetLastError());
  return elapsed.count();
}

}  // namespace

void report_time(Run& run, const std::string& name, const Work& work, const Work& prepare) {
  time_once(name, work, prepare);  // the warm-up
  if (simulated) return;
  std::vector<double> seconds(timed_rounds(run));
  for (double& reading : seconds) reading = time_once(name, work, prepare);
  const double ms = median(seconds) * 1e3;
  print("{:<36}{:>10.3f} ms\n", name, ms);
  run.metric(metric_names::time_prefix + name, ms, "ms");
}

Benchmark::Benchmark(Run& run, std::size_t bytes) : run_(run), size_(bytes) {}

Benchmark::Benchmark(Run& run, Flops flops) : run_(run), size_(flops) {}

Benchmark::Benchmark(Run& run, StepCount steps) : run_(run), size_(steps) {}

Benchmark& Benchmark::version(std::string name, Work work, Work prepare) {
  versions_.push_back({std::move(name), std::move(work), std::move(prepare), {}});
  return *this;
}

Benchmark& Benchmark::ceiling(std::string name, Work work) {
  ceilings_.push_back({std::move(name), std::move(work), {}, {}});
  return *this;
}

Benchmark& Benchmark::peer(std::string name, const std::function<Work()>& set_up) {
  if (!run_.bench()) return *this;
  if (Work work = set_up()) {
    peers_.push_back({std::move(name), std::move(work), {}, {}});
  } else {
    print("{} is not installed, or its header was missing at the build, so there is nothing to compare with.\n", name);
  }
  return *this;
}

void Benchmark::check(const Work& poison, const Check& check) const {
  if (versions_.empty()) throw std::logic_error("a benchmark needs a version");
  for (const std::vector<Entry>* entries : {&versions_, &peers_}) {
    for (const Entry& entry : *entries) {
      poison();
      time_once(entry.name, entry.work, entry.prepare);
      check(entry.name);
    }
  }
}

void Benchmark::check_and_time(const Work& poison, const Check& check) {
  this->check(poison, check);
  if (simulated) return;

  // In turn, so that a slow moment of the machine falls on all alike. Round 0 is the warm-up.
  for (int round = 0; round <= timed_rounds(run_); ++round) {
    for (std::vector<Entry>* entries : {&versions_, &ceilings_, &peers_}) {
      for (Entry& entry : *entries) {
        const double seconds = time_once(entry.name, entry.work, entry.prepare);
        if (round > 0) entry.seconds.push_back(seconds);
      }
    }
  }

  // A weak unit may be right when it is cold, and wrong at full clocks and temperature.
  run_.checking_again_ = true;
  this->check(poison, check);
  run_.checking_again_ = false;
  print("ok: every version again, after the timed runs\n");
  report();
}

void Benchmark::report() const {
  const auto runs_of = [](const std::vector<Entry>& entries) {
    std::vector<TimedRuns> runs;
    runs.reserve(entries.size());
    for (const Entry& entry : entries) runs.push_back({entry.name, entry.seconds});
    return runs;
  };
  const BenchmarkSummary summary = summarize_benchmark(runs_of(versions_), runs_of(ceilings_), runs_of(peers_));
  print("{}", benchmark_table(summary, size_, run_.bench()));
  for (const Metric& metric : benchmark_metrics(summary, size_)) run_.metric(metric.name, metric.value, metric.unit);
}

}  // namespace shakedown
