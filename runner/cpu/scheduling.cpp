#include "cpu/scheduling.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <sstream>
#include <thread>

#include <shakedown/platform.hpp>

#include "support/descriptor.hpp"

namespace shakedown {
namespace {

constexpr int most_cores = 8192;  // Linux's own limit. One cpu_set_t holds only 1024.
using CoreSet = std::array<cpu_set_t, most_cores / CPU_SETSIZE>;

}  // namespace

std::vector<int> allowed_cores() {
  CoreSet set{};
  or_throw(sched_getaffinity(0, sizeof set, set.data()), "sched_getaffinity");
  std::vector<int> cores;
  for (int core = 0; core < most_cores; ++core) {
    if (CPU_ISSET_S(core, sizeof set, set.data())) cores.push_back(core);
  }
  return cores;
}

bool pin_this_thread(int core) {
  CoreSet set{};
  CPU_SET_S(core, sizeof set, set.data());
  return sched_setaffinity(0, sizeof set, set.data()) == 0;
}

void take_lowest_priority() {
  // With autogroups, Linux shares a core among sessions first, and a thread's priority counts only within its own.
  // It accepts ten such changes a second, from all users together.
  const Descriptor autogroup(open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC));
  for (int tries = 0; tries < 10 && write(autogroup.get(), "19", 2) < 0 && errno == EAGAIN; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  or_throw(setpriority(PRIO_PROCESS, 0, 19), "setpriority");
  const sched_param none{};
  sched_setscheduler(0, SCHED_IDLE, &none);  // This is lower still, but some sandboxes lack it.
}

double share_within_quota(std::size_t cores, std::size_t cores_to_spare) {
  // Version 2 of cgroups has both numbers in one file. With no quota, the first is "max" there, and -1 in version 1.
  std::istringstream words(read_system_file("/sys/fs/cgroup/cpu.max") + " " +
                           read_system_file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") + " " +
                           read_system_file("/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
  double quota = 0, period = 0;
  if (!(words >> quota >> period) || quota <= 0 || period <= 0) return 1;
  const double granted = quota / period, wanted = static_cast<double>(cores);
  if (granted >= wanted) return 1;
  return std::max(granted - static_cast<double>(cores_to_spare), granted / 10) / wanted;
}

}  // namespace shakedown
