#include "stopwatch.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>

#include <shakedown/check.hpp>
#include <shakedown/resources.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

constexpr double event_resolution = 0.5e-6;  // as CUDA documents it
constexpr int trial_runs = 3;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void get_ready(const TimedWork& timed) {
  if (timed.prepare) timed.prepare();
  CUDA_CHECK(cudaDeviceSynchronize());
}

// Also the warm-up: it loads the kernels, which would otherwise happen between the events.
WallReading best_wall_reading(const TimedWork& timed) {
  WallReading best = run_once(timed);
  for (int trial = 1; trial < trial_runs; ++trial) {
    const WallReading reading = run_once(timed);
    if (reading.whole < best.whole) best = reading;
  }
  return best;
}

struct GpuReading {
  double seconds = 0;
  bool queued_in_time = false;  // if not, the GPU may have waited for the host between the events
};

class GpuStopwatch {
 public:
  GpuStopwatch(Clock clock, std::size_t eviction_bytes)
      : clock_(clock), sectors_(std::max(eviction_bytes, sector_bytes) / sizeof(unsigned)) {
    CUDA_CHECK(cudaEventCreate(start_.out()));
    CUDA_CHECK(cudaEventCreate(stop_.out()));

    // Two events with nothing between them are still some microseconds apart. Left in, that would bring the ratio of
    // two short kernels closer to 1.
    const TimedWork nothing{"the events alone", [] {}, {}, {}};
    double least = std::numeric_limits<double>::max();
    for (int trial = 0; trial < 3 * trial_runs; ++trial) least = std::min(least, read(nothing, 0).seconds);
    cost_of_events_ = least;
  }

  // `call_seconds` is how long the host takes to queue the work.
  GpuReading read(const TimedWork& timed, double call_seconds) const {
    const double head_start = std::min(2 * call_seconds + 0.5e-3, 20e-3);
    get_ready(timed);
    const Step step(timed.name);
    const auto start = std::chrono::steady_clock::now();
    launch_lead_in(head_start);
    CUDA_CHECK(cudaEventRecord(start_, clock_.stream));
    timed.work();
    CUDA_CHECK(cudaEventRecord(stop_, clock_.stream));
    const bool queued_in_time = seconds_since(start) < head_start;
    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaGetLastError());

    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return {std::max(milliseconds / 1e3 - cost_of_events_, event_resolution), queued_in_time};
  }

  bool can_time(const TimedWork& timed, const WallReading& wall) const {
    std::vector<double> trials(trial_runs);
    for (double& seconds : trials) seconds = read(timed, wall.call).seconds;
    return !events_missed_work(median(trials), wall);
  }

 private:
  void launch_lead_in(double seconds) const {
    constexpr unsigned threads = 512;
    unsigned* sectors = sectors_;
    std::size_t count = sectors_.bytes() / sector_bytes;
    auto nanoseconds = static_cast<unsigned long long>(seconds * 1e9);
    std::array<void*, 3> arguments{static_cast<void*>(&sectors), &count, &nanoseconds};
    const auto blocks = static_cast<unsigned>(divide_rounding_up(count, threads));
    CUDA_CHECK(cudaLaunchKernel(reinterpret_cast<const void*>(clock_.lead_in), dim3(blocks), dim3(threads),
                                arguments.data(), 0, clock_.stream));
  }

  Clock clock_;
  DeviceBuffer<unsigned> sectors_;
  Event start_;
  Event stop_;
  double cost_of_events_ = 0;
};

bool time_by_gpu_clock(const std::vector<TimedWork*>& all, const TimingMethod& method) {
  const GpuStopwatch stopwatch(method.clock, method.eviction_bytes);
  std::vector<double> call_seconds;
  for (const TimedWork* timed : all) {
    const WallReading wall = best_wall_reading(*timed);
    if (!stopwatch.can_time(*timed, wall)) {
      print(
          "The events did not enclose the work of '{}', so the wall clock is used, and the host's time counts.\n"
          "The work may be in another stream than the one given to gpu_clock(), or the GPU may be shared.\n",
          timed->name);
      return false;
    }
    call_seconds.push_back(wall.call);
  }

  std::vector<int> late_rounds(all.size());
  for (int round = 0; round < method.rounds; ++round) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const GpuReading reading = stopwatch.read(*all[i], call_seconds[i]);
      all[i]->seconds.push_back(reading.seconds);
      if (!reading.queued_in_time) ++late_rounds[i];
    }
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (2 * late_rounds[i] <= method.rounds) continue;  // too few to move the median
    print("'{}' could not be queued beforehand, so its time may include some of the host's.\n", all[i]->name);
  }
  return true;
}

void time_by_wall_clock(const std::vector<TimedWork*>& all, int rounds) {
  for (const TimedWork* timed : all) run_once(*timed);  // the warm-up
  for (int round = 0; round < rounds; ++round) {
    for (TimedWork* timed : all) timed->seconds.push_back(run_once(*timed).whole);
  }
}

}  // namespace

WallReading run_once(const TimedWork& timed) {
  get_ready(timed);
  const Step step(timed.name);
  WallReading reading;
  const auto start = std::chrono::steady_clock::now();
  timed.work();
  reading.call = seconds_since(start);
  CUDA_CHECK(cudaDeviceSynchronize());
  reading.whole = seconds_since(start);
  CUDA_CHECK(cudaGetLastError());
  return reading;
}

bool events_missed_work(double seconds, const WallReading& wall) {
  // After the call returned, the host waited for the GPU alone. The margins allow for the synchronize, and for noise.
  const double least_plausible = (wall.whole - wall.call) / 2 - 15e-6;
  return seconds <= event_resolution || seconds < least_plausible;
}

bool time_in_turn(const std::vector<TimedWork*>& all, const TimingMethod& method) {
  if (method.clock.lead_in != nullptr && time_by_gpu_clock(all, method)) return true;
  time_by_wall_clock(all, method.rounds);
  return false;
}

}  // namespace shakedown
