// The one rule on whether a GPU can load a kernel's code.
#pragma once

#include <string>

#include <shakedown/facts.hpp>

namespace shakedown {

// One compiled form of a program's kernels: machine code or PTX, for one architecture.
struct KernelImage {
  bool ptx = false;
  int architecture = 0;       // 87
  bool one_gpu_only = false;  // as sm_90a

  std::string name() const;  // "sm_87", "compute_90a"
};

// From worst to best. `unsupported` code fails on most boards that were reported, and has been seen to run on one.
enum class Loads { no, unsupported, yes };

Loads loads_on(const DeviceFacts& gpu, const KernelImage& image);

}  // namespace shakedown
