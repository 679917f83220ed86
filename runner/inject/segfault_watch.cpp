#include "inject/segfault_watch.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <utility>

namespace shakedown {
namespace {

std::atomic<const std::function<bool(std::uint64_t)>*> mender{nullptr};  // never freed: faults may come during exit
struct sigaction programs_handler{};

void die_as_usual() {
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
}

void pass_on(int number, siginfo_t* info, void* context) {
  // A handler that was set after ours may pass faults on to ours in turn. It then comes back deeper in the stack.
  thread_local const void* passed_context = nullptr;
  thread_local const void* passed_frame = nullptr;
  const void* frame = __builtin_frame_address(0);
  if (context == passed_context && frame < passed_frame) return die_as_usual();
  passed_context = context;
  passed_frame = frame;

  const struct sigaction handler = programs_handler;
  if (handler.sa_handler == SIG_DFL || handler.sa_handler == SIG_IGN) return die_as_usual();
  if ((handler.sa_flags & SA_RESETHAND) != 0) programs_handler.sa_handler = SIG_DFL;
  if ((handler.sa_flags & SA_SIGINFO) != 0) return handler.sa_sigaction(number, info, context);
  handler.sa_handler(number);
}

void on_fault(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool from_an_instruction = info != nullptr && info->si_code > 0;
  const bool mended = from_an_instruction && (*mender)(reinterpret_cast<std::uint64_t>(info->si_addr));
  errno = saved_errno;
  if (mended) return;
  if (!from_an_instruction && programs_handler.sa_handler != SIG_DFL) {
    // A handler such as Python's puts ours back and raises the signal again, and must not get it a second time.
    thread_local bool raised_before = false;
    if (std::exchange(raised_before, true)) return die_as_usual();
  }
  pass_on(number, info, context);
}

}  // namespace

void watch_segmentation_faults(std::function<bool(std::uint64_t)> mend) {
  mender = new std::function<bool(std::uint64_t)>(std::move(mend));
  keep_watching_segmentation_faults();
}

void keep_watching_segmentation_faults() {
  if (mender == nullptr) return;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  struct sigaction current{};
  sigaction(SIGSEGV, nullptr, &current);
  if (current.sa_sigaction == on_fault) return;
  programs_handler = current;
  struct sigaction ours{};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | (current.sa_flags & (SA_ONSTACK | SA_NODEFER));
  ours.sa_mask = current.sa_mask;
  sigaction(SIGSEGV, &ours, nullptr);
}

}  // namespace shakedown
