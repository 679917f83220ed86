#include <shakedown/timing.hpp>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include <shakedown/check.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

int timed_rounds(const Run& run) { return run.bench() ? 15 : 3; }

double best(const std::vector<double>& seconds) { return *std::min_element(seconds.begin(), seconds.end()); }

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

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

void report_time(Run& run, const std::string& name, const Work& work, const Work& prepare) {
  time_once(name, work, prepare);  // the warm-up
  std::vector<double> seconds(timed_rounds(run));
  for (double& reading : seconds) reading = time_once(name, work, prepare);
  const double ms = median(seconds) * 1e3;
  print("{:<36}{:>10.3f} ms\n", name, ms);
  run.metric("time: " + name, ms, "ms");
}

Benchmark& Benchmark::version(std::string name, Work work, Work prepare) {
  versions_.push_back({std::move(name), std::move(work), std::move(prepare), {}});
  return *this;
}

Benchmark& Benchmark::ceiling(std::string name, Work work) {
  ceilings_.push_back({std::move(name), std::move(work), {}, {}});
  return *this;
}

void Benchmark::check_and_time(const Work& poison, const Check& check) {
  if (versions_.empty() || ceilings_.empty()) throw std::logic_error("a benchmark needs a version and a ceiling");
  for (const Entry& version : versions_) {
    poison();
    time_once(version.name, version.work, version.prepare);
    check(version.name);
  }

  // In turn, so that a slow moment of the machine falls on all alike. Round 0 is the warm-up.
  for (int round = 0; round <= timed_rounds(run_); ++round) {
    for (std::vector<Entry>* entries : {&versions_, &ceilings_}) {
      for (Entry& entry : *entries) {
        const double seconds = time_once(entry.name, entry.work, entry.prepare);
        if (round > 0) entry.seconds.push_back(seconds);
      }
    }
  }
  report();
}

void Benchmark::report() const {
  // A ceiling counts by its best reading, since a slow one would flatter every version.
  double limit = 0;
  for (const Entry& ceiling : ceilings_) limit = std::max(limit, best(ceiling.seconds));

  const auto rate = [&](double seconds) { return static_cast<double>(bytes_) / seconds / 1e9; };
  const auto print_row = [&](const std::string& name, double seconds, const std::string& share) {
    print("{:<36}{:>10.3f}{:>10.1f}{:>10}\n", name, seconds * 1e3, rate(seconds), share);
  };
  print("\n{:<36}{:>10}{:>10}{:>10}\n", format("{:.1f} MB", static_cast<double>(bytes_) / 1e6), "ms", "GB/s",
        "of limit");
  const double plainest = median(versions_.front().seconds);
  double fastest = plainest;
  for (const Entry& version : versions_) {
    const double seconds = median(version.seconds);
    fastest = std::min(fastest, seconds);
    print_row(version.name, seconds, format("{:.2f}", limit / seconds));
    run_.metric("time: " + version.name, seconds * 1e3, "ms");
  }
  for (const Entry& ceiling : ceilings_) {
    const double seconds = best(ceiling.seconds);
    print_row("limit: " + ceiling.name, seconds, seconds == limit ? "1.00" : "-");
  }
  print("The fastest version is {:.1f} times as fast as the first.\n", plainest / fastest);
  if (!run_.bench()) print("These are quick readings; --bench gives figures worth quoting.\n");
  if (run_.bench() && limit / fastest > 1.02) print("A version beat the limit, so don't trust the limit.\n");
  print("\n");

  run_.metric("throughput", rate(fastest), "GB/s");
  run_.metric("ceiling", rate(limit), "GB/s");
  run_.metric("of_limit", limit / fastest, "ratio");
  run_.metric("speedup", plainest / fastest, "ratio");
}

}  // namespace shakedown
