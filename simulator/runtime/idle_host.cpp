#include "runtime/idle_host.hpp"

#include <pthread.h>
#include <unistd.h>

#include "runtime/queue.hpp"

namespace shakedown::sim::runtime {
namespace {

constexpr unsigned idle_seconds = 2;

// The lock guards these.
bool watching = false, host_was_active = false;

void* watch_host(void* /*unused*/) {
  while (true) {
    for (unsigned left = idle_seconds; left > 0;) left = sleep(left);
    const Lock lock;
    if (!watching) return nullptr;
    if (!host_was_active) run_everything();
    host_was_active = false;
  }
}

}  // namespace

void watch_for_idle_host() {
  pthread_t thread{};
  if (watching || pthread_create(&thread, nullptr, watch_host, nullptr) != 0) return;
  pthread_detach(thread);
  watching = true;
}

void note_host_activity() { host_was_active = true; }
void stop_watching_host() { watching = false; }

}  // namespace shakedown::sim::runtime
