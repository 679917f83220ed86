// Which GPUs a program's kernels were compiled for, and whether a board could load any of them.
#pragma once

#include <vector>

#include <shakedown/kernel_image.hpp>

namespace shakedown {

// Empty unless `code` is a fat binary. Anything else was most likely compiled for this GPU as the program ran.
std::vector<KernelImage> kernel_images(const void* code);

// Whether the board supports any of them. If the images or the board are not known, the answer is yes.
bool can_load_any(const DeviceFacts& board, const std::vector<KernelImage>& images);

}  // namespace shakedown
