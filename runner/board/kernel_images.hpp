// Which GPUs a program's kernels were compiled for, and whether a board could load any of them.
#pragma once

#include <string>
#include <vector>

#include <shakedown/facts.hpp>

namespace shakedown {

struct KernelImage {
  bool ptx = false;
  int architecture = 0;       // 87
  bool one_gpu_only = false;  // as sm_90a

  std::string name() const;  // "sm_87", "compute_90a"
};

// Empty unless `code` is a fat binary. Anything else was most likely compiled for this GPU as the program ran.
std::vector<KernelImage> kernel_images(const void* code);

// In doubt, yes.
bool can_load_any(const DeviceFacts& board, const std::vector<KernelImage>& images);

}  // namespace shakedown
