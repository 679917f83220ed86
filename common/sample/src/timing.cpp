#include <shakedown/timing.hpp>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <shakedown/check.hpp>
#include <shakedown/text.hpp>

#include "benchmark_summary.hpp"
#include "stopwatch.hpp"

namespace shakedown {
namespace {

// `job_bytes` is 0 if it is not known.
TimingMethod method_for(const Run& run, Clock clock, std::size_t job_bytes) {
  if (!run.bench()) return {wall_clock, /*rounds*/ 3};
  // A job that moves this much empties the L2 cache by itself. It then starts as it ends, with writes still in the
  // cache, so it pays for as many writes as it makes.
  const std::size_t beyond_cache = 4 * static_cast<std::size_t>(run.gpu().value(Attribute::l2_cache_bytes).value_or(0));
  return {clock, /*rounds*/ 15, job_bytes < beyond_cache ? beyond_cache : 0};
}

void add_addresses(std::vector<TimedWork>& entries, std::vector<TimedWork*>& addresses) {
  for (TimedWork& entry : entries) addresses.push_back(&entry);
}

Work fastest_of(const std::string& name, const std::vector<Work>& algorithms, TimingMethod method) {
  if (algorithms.empty()) return {};
  std::vector<TimedWork> entries;
  entries.reserve(algorithms.size());
  for (const Work& algorithm : algorithms) entries.push_back({name, algorithm, {}, {}});
  std::vector<TimedWork*> all;
  add_addresses(entries, all);
  time_in_turn(all, method);
  const auto is_faster = [](const TimedWork& a, const TimedWork& b) { return median(a.seconds) < median(b.seconds); };
  return std::min_element(entries.begin(), entries.end(), is_faster)->work;
}

}  // namespace

void report_time(Run& run, const std::string& name, const Work& work, const Work& prepare, Clock clock) {
  TimedWork timed{name, work, prepare, {}};
  if (simulated) {
    run_once(timed);  // its caller may check the result
    return;
  }
  if (time_in_turn({&timed}, method_for(run, clock, 0))) run.note_gpu_clock();
  const double ms = median(timed.seconds) * 1e3;
  print("{:<36}{:>10.3f} ms\n", name, ms);
  run.metric(metric_names::time_prefix + name, ms, "ms");
}

Benchmark::Benchmark(Run& run, std::size_t bytes, Clock clock) : run_(run), size_(bytes), clock_(clock) {}

Benchmark::Benchmark(Run& run, Flops flops, Clock clock) : run_(run), size_(flops), clock_(clock) {}

Benchmark::Benchmark(Run& run, StepCount steps, Clock clock) : run_(run), size_(steps), clock_(clock) {}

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

Benchmark& Benchmark::tuned_peer(const std::string& name, const std::function<std::vector<Work>()>& set_up) {
  return peer(name, [&] { return fastest_of(name, set_up(), method_for(run_, clock_, size_.bytes)); });
}

Benchmark& Benchmark::timed_inputs(Work put_in, Work put_back) {
  if (!run_.bench()) return *this;
  put_in_timed_inputs_ = std::move(put_in);
  put_back_checked_inputs_ = std::move(put_back);
  return *this;
}

void Benchmark::check(const Work& poison, const Check& check) const {
  if (versions_.empty()) throw std::logic_error("a benchmark needs a version");
  for (const std::vector<TimedWork>* entries : {&versions_, &peers_}) {
    for (const TimedWork& entry : *entries) {
      poison();
      run_once(entry);
      check(entry.name);
    }
  }
}

void Benchmark::check_and_time(const Work& poison, const Check& check) {
  this->check(poison, check);
  if (simulated) return;

  std::vector<TimedWork*> all;
  for (std::vector<TimedWork>* entries : {&versions_, &ceilings_, &peers_}) add_addresses(*entries, all);
  if (put_in_timed_inputs_) put_in_timed_inputs_();
  if (time_in_turn(all, method_for(run_, clock_, size_.bytes))) run_.note_gpu_clock();
  if (put_back_checked_inputs_) put_back_checked_inputs_();

  // A weak unit may be right when it is cold, and wrong at full clocks and temperature.
  run_.checking_again_ = true;
  this->check(poison, check);
  run_.checking_again_ = false;
  print("ok: every version again, after the timed runs\n");
  report();
}

void Benchmark::report() const {
  const auto runs_of = [](const std::vector<TimedWork>& entries) {
    std::vector<TimedRuns> runs;
    runs.reserve(entries.size());
    for (const TimedWork& entry : entries) runs.push_back({entry.name, entry.seconds});
    return runs;
  };
  const BenchmarkSummary summary = summarize_benchmark(runs_of(versions_), runs_of(ceilings_), runs_of(peers_));
  print("{}", benchmark_table(summary, size_, run_.bench()));
  for (const Metric& metric : benchmark_metrics(summary, size_)) run_.metric(metric.name, metric.value, metric.unit);
}

}  // namespace shakedown
