// What every call of the runtime API goes through: one lock, the sticky error, and the thread's last error.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>

#include "include/cuda_runtime_api.h"
#include "machine/machine.hpp"

namespace shakedown::sim::runtime {

// The one T. It is never destroyed, since the program's static destructors may still call CUDA.
template <class T>
T& lasting() {
  static T* const object = new T();
  return *object;
}

const Settings& settings();
Machine& machine();
// The process that started the machine, or 0 if none has.
pid_t machine_owner();

// Thrown to end the current call with an error.
struct Refusal {
  cudaError_t error;
};

[[noreturn]] void refuse(cudaError_t error);
inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) refuse(error);
}

// The object behind a pointer that the program passed, which must not be null.
template <class T>
T& given(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

// Fails the program with a finding, and ends the current call.
[[noreturn]] void not_simulated(const std::string& what);

// What a GPU would return from every call after the first finding, or cudaSuccess if there is none.
cudaError_t sticky_error();

struct Call {
  const char* name = nullptr;
  HostSite site;
};

const Call& current_call();

// The runtime's lock. A thread that holds it and asks again is running a stream's host function.
class Lock {
 public:
  Lock();
  ~Lock();
  static bool held_by_this_thread();

 private:
  std::lock_guard<std::mutex> guard_;
};

cudaError_t run_call(const Call& call, void (*run)(const void*), const void* body);

template <class Body>
cudaError_t api_call(const char* name, const Body& body) {
  const auto run = [](const void* erased) { (*static_cast<const Body*>(erased))(); };
  return run_call({name, HostSite::here()}, run, &body);
}

}  // namespace shakedown::sim::runtime
