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

void print_doubts(const std::vector<double>& ceiling, double fastest) {
  const double steadiness = best(ceiling) / median(ceiling);
  if (steadiness < 0.95)
    print("The limit is unsteady: its own median is only {:.2f} of its best reading.\n", steadiness);
  if (best(ceiling) / fastest > 1.02) print("A version beat the limit, so don't trust the limit.\n");
}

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

Benchmark::Benchmark(Run& run, std::size_t bytes)
    : run_(run),
      size_text_(format("{:.1f} MB", static_cast<double>(bytes) / 1e6)),
      amount_(static_cast<double>(bytes) / 1e9),
      rate_unit_("GB/s") {}

Benchmark::Benchmark(Run& run, Flops flops)
    : run_(run),
      size_text_(format("{:.1f} GFLOP", flops.count / 1e9)),
      amount_(flops.count / 1e12),
      rate_unit_("TFLOP/s") {}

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
    print("{} is not installed, so there is nothing to compare with.\n", name);
  }
  return *this;
}

void Benchmark::check_and_time(const Work& poison, const Check& check) {
  if (versions_.empty()) throw std::logic_error("a benchmark needs a version");
  for (const std::vector<Entry>* entries : {&versions_, &peers_}) {
    for (const Entry& entry : *entries) {
      poison();
      time_once(entry.name, entry.work, entry.prepare);
      check(entry.name);
    }
  }

  // In turn, so that a slow moment of the machine falls on all alike. Round 0 is the warm-up.
  for (int round = 0; round <= timed_rounds(run_); ++round) {
    for (std::vector<Entry>* entries : {&versions_, &ceilings_, &peers_}) {
      for (Entry& entry : *entries) {
        const double seconds = time_once(entry.name, entry.work, entry.prepare);
        if (round > 0) entry.seconds.push_back(seconds);
      }
    }
  }
  report();
}

// A ceiling counts by its best reading, since a slow one would flatter every version.
const Benchmark::Entry* Benchmark::limiting_ceiling() const {
  if (!peers_.empty() || ceilings_.empty()) return nullptr;
  return &*std::max_element(ceilings_.begin(), ceilings_.end(),
                            [](const Entry& a, const Entry& b) { return best(a.seconds) < best(b.seconds); });
}

std::optional<double> Benchmark::limit_seconds() const {
  if (!peers_.empty()) return median(peers_.front().seconds);
  if (const Entry* ceiling = limiting_ceiling()) return best(ceiling->seconds);
  return std::nullopt;
}

void Benchmark::report() const {
  const std::optional<double> limit = limit_seconds();
  const Entry* const limiting = limiting_ceiling();
  const auto print_row = [&](const std::string& name, double seconds, bool with_share) {
    const std::string share = with_share ? format("{:.2f}", limit.value_or(0) / seconds) : "-";
    print("{:<36}{:>10.3f}{:>10.1f}{}\n", name, seconds * 1e3, amount_ / seconds, limit ? format("{:>10}", share) : "");
  };
  const char* const share_title = peers_.empty() ? "  of limit" : "   of peer";
  print("\n{:<36}{:>10}{:>10}{}\n", size_text_, "ms", rate_unit_, limit ? share_title : "");
  const double plainest = median(versions_.front().seconds);
  double fastest = plainest;
  for (const Entry& version : versions_) {
    const double seconds = median(version.seconds);
    fastest = std::min(fastest, seconds);
    print_row(version.name, seconds, true);
    run_.metric("time: " + version.name, seconds * 1e3, "ms");
  }
  for (const Entry& ceiling : ceilings_) {
    print_row("limit: " + ceiling.name, best(ceiling.seconds), &ceiling == limiting);
  }
  for (const Entry& peer : peers_) print_row("peer: " + peer.name, median(peer.seconds), true);
  print("The fastest version is {:.1f} times as fast as the first.\n", plainest / fastest);
  if (!run_.bench()) print("These are quick readings; --bench gives figures worth quoting.\n");
  if (run_.bench() && limiting != nullptr) print_doubts(limiting->seconds, fastest);
  print("\n");

  run_.metric("throughput", amount_ / fastest, rate_unit_);
  if (limit) {
    run_.metric("ceiling", amount_ / *limit, rate_unit_);
    run_.metric("of_limit", *limit / fastest, "ratio");
  }
  for (const Entry& peer : peers_) run_.metric("peer: " + peer.name, median(peer.seconds) * 1e3, "ms");
  run_.metric("speedup", plainest / fastest, "ratio");
}

}  // namespace shakedown
