// A program may install a signal handler after ours, and pass signals on to the one that it replaced. When we then go
// in front again, a single handler of ours would be in the chain twice, and the signal would go round in a circle. So
// we have several, and each passes signals on to the one handler that it replaced.
#include "inject/segfault_handler.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>

namespace shakedown::inject {
namespace {

using SignalHandler = void (*)(int number, siginfo_t* info, void* context);

constexpr std::size_t handler_limit = 32;

std::atomic<SegfaultListener*> segfault_listener{nullptr};
// An entry is written before its handler is first installed, and never again.
std::array<struct sigaction, handler_limit> replaced_handlers{};
std::size_t handlers_used = 0;

void pass_on(const struct sigaction& handler, siginfo_t* info, void* context) {
  const bool is_default = handler.sa_handler == SIG_DFL || handler.sa_handler == SIG_IGN;
  if (is_default || (handler.sa_flags & SA_RESETHAND) != 0) std::signal(SIGSEGV, SIG_DFL);
  if (is_default) {
    std::raise(SIGSEGV);
  } else if ((handler.sa_flags & SA_SIGINFO) != 0) {
    handler.sa_sigaction(SIGSEGV, info, context);
  } else {
    handler.sa_handler(SIGSEGV);
  }
}

bool listener_resolves(const siginfo_t* info) {
  SegfaultListener* listener = segfault_listener;
  const bool from_an_instruction = info != nullptr && info->si_code > 0;  // and not from kill() or raise()
  if (listener == nullptr || !from_an_instruction) return false;
  const int saved_errno = errno;
  const bool resolved = listener->on_segfault(reinterpret_cast<std::uintptr_t>(info->si_addr));
  errno = saved_errno;
  return resolved;
}

template <std::size_t index>
void handle_segfault(int /*number*/, siginfo_t* info, void* context) {
  if (!listener_resolves(info)) pass_on(replaced_handlers[index], info, context);
}

template <std::size_t... indices>
constexpr std::array<SignalHandler, handler_limit> make_handlers(std::index_sequence<indices...> /*all*/) {
  return {handle_segfault<indices>...};
}
constexpr std::array our_handlers = make_handlers(std::make_index_sequence<handler_limit>());

}  // namespace

void set_segfault_listener(SegfaultListener* listener) { segfault_listener = listener; }

void install_segfault_handler() {
  struct sigaction current{};
  sigaction(SIGSEGV, nullptr, &current);
  if (std::find(our_handlers.begin(), our_handlers.end(), current.sa_sigaction) != our_handlers.end()) return;

  std::size_t index = 0;
  while (index < handlers_used && (replaced_handlers[index].sa_sigaction != current.sa_sigaction ||
                                   replaced_handlers[index].sa_flags != current.sa_flags)) {
    ++index;
  }
  if (index == handler_limit) return;  // the program's handler then gets the guard's faults too, as on the board
  if (index == handlers_used) replaced_handlers[handlers_used++] = current;

  struct sigaction ours{};
  ours.sa_sigaction = our_handlers[index];
  ours.sa_flags = SA_SIGINFO | (current.sa_flags & (SA_ONSTACK | SA_NODEFER));
  ours.sa_mask = current.sa_mask;
  sigaction(SIGSEGV, &ours, nullptr);
}

}  // namespace shakedown::inject
