#include "cpu/cpu_load.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <thread>

#include <shakedown/metric_names.hpp>
#include <shakedown/text.hpp>

#include "cpu/checked_product.hpp"
#include "cpu/scheduling.hpp"
#include "report/report.hpp"
#include "support/time.hpp"

namespace shakedown {

// In memory that the child shares, so that what each core did outlives a crash. A tally has one writer, its core's
// thread, and the runner reads it only after the child's end.
struct CpuLoad::Shared {
  struct alignas(64) Tally {
    CoreWork work;
    double last_seconds = 0;  // when its last round ended
  };

  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::atomic<bool> stop = false;
  std::size_t cores = 0;
  Tally* tallies = nullptr;  // They follow this struct.
};

namespace {

using Shared = CpuLoad::Shared;

constexpr int rounds_in_a_batch = 16;  // about a millisecond, so that reading the clocks costs little
constexpr double seconds_until_ended = 1e9;

std::shared_ptr<Shared> share_with_child(const std::vector<int>& cores) {
  static_assert(sizeof(Shared) <= sizeof(Shared::Tally));
  const std::size_t bytes = (1 + cores.size()) * sizeof(Shared::Tally);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  or_throw(memory == MAP_FAILED ? -1 : 0, "mmap");
  std::shared_ptr<Shared> shared(new (memory) Shared, [bytes](Shared* mapped) { munmap(mapped, bytes); });
  shared->tallies = static_cast<Shared::Tally*>(memory) + 1;
  for (const int core : cores) new (shared->tallies + shared->cores++) Shared::Tally{{core}};
  return shared;
}

double seconds_this_thread_ran() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// It makes one try even if the load is over by then, so that a very short burn-in can't fail a busy core.
void load_one_core(Shared& shared, Shared::Tally& tally, const CpuLoad::Round& round, double share) {
  CoreWork& work = tally.work;
  bool pinned = false;
  do {
    // Linux moves a thread whose core goes offline, and work on another core must not count for this one.
    if (!pinned || sched_getcpu() != work.core) pinned = pin_this_thread(work.core);
    if (!pinned) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      continue;
    }
    for (int i = 0; i < rounds_in_a_batch; ++i, ++work.rounds) {
      if (!round(work.core)) ++work.wrong_rounds;
    }
    if (work.wrong_rounds > 0) shared.stop = true;
    const double now = seconds_since(shared.start);
    work.longest_pause = std::max(work.longest_pause, now - std::exchange(tally.last_seconds, now));
    const double ran_before = std::exchange(work.busy_seconds, seconds_this_thread_ran());
    std::this_thread::sleep_for(std::chrono::duration<double>((work.busy_seconds - ran_before) * (1 / share - 1)));
  } while (!shared.stop);
}

int load_all_cores(Shared& shared, const CpuLoad::Round& round, double share) {
  prctl(PR_SET_NAME, "shakedown-cpu");
  std::vector<std::thread> threads;
  threads.reserve(shared.cores);
  int code = exit_passed;
  try {
    take_lowest_priority();
    for (std::size_t i = 0; i < shared.cores; ++i) {
      threads.emplace_back([&, i] { load_one_core(shared, shared.tallies[i], round, share); });
    }
  } catch (const std::system_error& error) {
    std::fputs(error.what(), stderr);
    shared.stop = true;
    code = exit_failed;
  }
  for (std::thread& thread : threads) thread.join();
  return code;
}

}  // namespace

CpuLoad::Round CpuLoad::checked_product() {
  return [product = std::make_shared<const CheckedProduct>()](int /*core*/) { return product->comes_out_right(); };
}

CpuLoad::CpuLoad(std::size_t gpus, const Round& round) : shared_(share_with_child(allowed_cores())) {
  // Each GPU's load may spin on one core, and one more is for the sensors and the runner.
  const double share = share_within_quota(shared_->cores, gpus + 1);
  const auto load = [shared = shared_, round, share] { return load_all_cores(*shared, round, share); };
  child_.start(0, {{}, load, seconds_until_ended});
}

std::optional<Record> CpuLoad::poll() {
  const std::vector<Children::Finished> ended = child_.wait(std::chrono::milliseconds(0));
  if (ended.empty()) return std::nullopt;
  return record_of(ended.front().outcome, ended.front().outcome.ending.seconds);
}

Record CpuLoad::finish(double patience_seconds) {
  shared_->stop = true;
  const double asked = seconds_since(shared_->start);
  std::vector<Children::Finished> ended;
  while (ended.empty()) {
    if (seconds_since(shared_->start) > asked + patience_seconds) child_.stop(0);
    ended = child_.wait(std::chrono::milliseconds(100));
  }
  Outcome& outcome = ended.front().outcome;
  if (outcome.ending.kind == Ending::Kind::stopped) outcome.ending.kind = Ending::Kind::timed_out;
  return record_of(outcome, std::min(asked, outcome.ending.seconds));
}

Record CpuLoad::record_of(const Outcome& outcome, double work_ended) const {
  Record record{{cpu_load_check}, outcome.ending};
  Result& reported = record.reported;
  reported.seconds = outcome.ending.seconds;
  if (outcome.ending.code == exit_passed) {
    reported.pass();
  } else {
    reported.fail(Cause::setup, "its threads could not be started: " + outcome.output);
  }
  double rounds = 0, wrong = 0;
  record.cores.reserve(shared_->cores);
  for (std::size_t i = 0; i < shared_->cores; ++i) {
    const Shared::Tally& tally = shared_->tallies[i];
    CoreWork& work = record.cores.emplace_back(tally.work);
    work.longest_pause = std::max(work.longest_pause, work_ended - tally.last_seconds);
    rounds += static_cast<double>(work.rounds);
    wrong += static_cast<double>(work.wrong_rounds);
  }
  reported.metrics = {{"rounds", rounds, ""},
                      {metric_names::wrong_values, wrong, ""},
                      {"busy", std::round(100 * busy_share(record.cores, reported.seconds)), "%"}};
  return record;
}

}  // namespace shakedown
