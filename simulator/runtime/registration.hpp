// The kernels and variables that a program announces as it starts. The host knows each by an address of its own.
#pragma once

#include <cstddef>

#include "runtime/call.hpp"

namespace shakedown::sim::runtime {

// A kernel on one GPU.
struct LoadedKernel {
  const Kernel* kernel = nullptr;
  std::size_t max_dynamic_shared_bytes = 0;
  int shared_carveout = cudaSharedmemCarveoutDefault;

  unsigned max_threads() const;
};

LoadedKernel& kernel_of(const void* function, int gpu);
Allocation& variable_of(const void* symbol);  // on the current GPU
void reset_kernel_attributes(int gpu);

}  // namespace shakedown::sim::runtime
