// Launches of kernels, with the checks that a GPU makes before it starts one.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/work.hpp"

namespace shakedown::sim::runtime {

class KernelWork : public Work {
 public:
  // This copies the arguments, and refuses a launch that a GPU would refuse.
  KernelWork(const cudaKernelNodeParams& its_parameters, int gpu, bool cooperative = false);
  void run(const Operation& operation) const override;

  // Its arguments point into this object.
  const cudaKernelNodeParams& parameters() const { return parameters_; }

 private:
  cudaKernelNodeParams parameters_;
  Launch launch_;
  std::vector<void*> arguments_;
};

}  // namespace shakedown::sim::runtime
