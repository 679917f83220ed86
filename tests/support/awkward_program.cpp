// A program on the scripted driver that makes life hard for the injected library. Its argument picks how.
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "scripted_calls.hpp"

namespace {

enum class Heap { works, is_forbidden, is_full };
thread_local Heap heap = Heap::works;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void* __libc_malloc(std::size_t bytes);
extern "C" void* malloc(std::size_t bytes) {
  if (heap == Heap::is_forbidden) _exit(99);
  return heap == Heap::is_full ? nullptr : __libc_malloc(bytes);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

void say(const char* text) {
  if (write(STDOUT_FILENO, text, std::strlen(text)) < 0) _exit(1);
}

void touch(void* memory) { *static_cast<volatile char*>(memory) = 1; }

// Managed memory that the GPU may be using.
char* busy_memory() {
  char* memory = nullptr;
  cuMemAllocManaged(&memory, 4096, /*CU_MEM_ATTACH_GLOBAL*/ 1);
  cuGraphLaunch(&memory, nullptr);
  return memory;
}

// From a thread that has never called CUDA, on a small signal stack, with no heap, while the loader's lock is taken.
void touch_in_the_worst_place() {
  struct sigaction on_its_own_stack{};
  on_its_own_stack.sa_handler = [](int) { _exit(42); };
  on_its_own_stack.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &on_its_own_stack, nullptr);
  const auto with_the_loaders_lock = [](dl_phdr_info* /*file*/, std::size_t /*size*/, void* memory) {
    std::thread([memory] {
      std::vector<char> bytes(MINSIGSTKSZ + 8192);
      const stack_t stack{bytes.data(), 0, bytes.size()};
      sigaltstack(&stack, nullptr);
      heap = Heap::is_forbidden;
      cuLaunchHostFunc(nullptr, touch, static_cast<char**>(memory)[0]);
      say("the host function ran\n");
      touch(static_cast<char**>(memory)[1]);
    }).join();
    return 1;
  };
  char* memory[] = {busy_memory(), busy_memory()};
  dl_iterate_phdr(with_the_loaders_lock, static_cast<void*>(memory));
}

// The library reads the result while it holds its lock, and another thread keeps closing the page that it lies in.
void keep_results_in_managed_memory() {
  auto* address = reinterpret_cast<std::size_t*>(busy_memory());
  std::atomic<bool> done = false;
  std::thread launcher([&] {
    while (!done) cuGraphLaunch(&done, nullptr);
  });
  for (int i = 0; i < 5000; ++i) cuMemAlloc_v2(address, 1);
  done = true;
  launcher.join();
}

void fork_while_another_thread_calls() {
  busy_memory();
  std::atomic<bool> done = false;
  std::thread caller([&] {
    while (!done) cuMemPrefetchAsync(1, 1, 0, nullptr);
  });
  for (int i = 0; i < 200; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(10);
      _exit(cuMemPrefetchAsync(1, 1, 0, nullptr));
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 101) _exit(1);
  }
  done = true;
  caller.join();
}

void call_with_a_full_heap() {
  std::size_t address = 0;
  cuMemAlloc_v2(&address, 1);
  errno = EDOM;
  heap = Heap::is_full;
  const int status = cuMemAlloc_v2(&address, 1);
  heap = Heap::works;
  std::printf("status %d, errno %s\n", status, errno == EDOM ? "kept" : "changed");
}

// A crash reporter that is installed after our handler, and passes the signal on to the one that it replaced.
void chain_a_handler() {
  static struct sigaction replaced;
  busy_memory();
  struct sigaction reporter{};
  reporter.sa_flags = SA_SIGINFO;
  reporter.sa_sigaction = [](int number, siginfo_t* info, void* context) {
    say("reported\n");
    replaced.sa_sigaction(number, info, context);
  };
  sigaction(SIGSEGV, &reporter, &replaced);
  char* memory = busy_memory();
  cuLaunchHostFunc(nullptr, touch, memory);
  cuGraphLaunch(memory, nullptr);
  touch(memory);
}

}  // namespace

int main(int argc, char** argv) {
  alarm(60);  // a deadlock ends in SIGALRM
  cuInit(0);
  const std::map<std::string, void (*)()> acts{{"worst-place", touch_in_the_worst_place},
                                               {"managed-results", keep_results_in_managed_memory},
                                               {"fork", fork_while_another_thread_calls},
                                               {"full-heap", call_with_a_full_heap},
                                               {"chain", chain_a_handler}};
  acts.at(argc == 2 ? argv[1] : "")();
}
