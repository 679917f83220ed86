#include "runtime/program_end.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/errors.hpp"
#include "runtime/idle_host.hpp"
#include "runtime/queue.hpp"

namespace shakedown::sim::runtime {
namespace {

bool ended = false;

void give_verdict() {
  stop_watching_host();
  report_unread_refusals();
  machine().print_summary();
  if (!machine().first_finding()) return;
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

// A library's destructor runs after the static destructors of the program, which may still call CUDA.
[[gnu::destructor]] void end_program() {
  if (machine_owner() != getpid()) return;  // a forked child's queue and findings are its parent's
  ended = true;
  if (Lock::held_by_this_thread()) return give_verdict();  // a host function called exit
  const Lock lock;
  run_everything();
  give_verdict();
}

}  // namespace

bool program_has_ended() { return ended; }

}  // namespace shakedown::sim::runtime
