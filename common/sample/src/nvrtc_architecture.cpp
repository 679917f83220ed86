#include <shakedown/nvrtc_architecture.hpp>

#include <algorithm>
#include <iterator>
#include <vector>

SHAKEDOWN_BIND_NVRTC(nvrtcGetNumSupportedArchs);
SHAKEDOWN_BIND_NVRTC(nvrtcGetSupportedArchs);

namespace shakedown {

int nvrtc_architecture(int compute_capability) {
  int count = 0;
  CUDA_CHECK(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  CUDA_CHECK(nvrtcGetSupportedArchs(known.data()));  // in ascending order
  const auto newer = std::upper_bound(known.begin(), known.end(), compute_capability);
  return newer == known.begin() ? compute_capability : *std::prev(newer);
}

}  // namespace shakedown
