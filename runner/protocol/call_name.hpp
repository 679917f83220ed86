// The name of a CUDA call as people write it.
#pragma once

#include <string_view>

namespace shakedown {

// Drops the suffixes for a version and for per-thread streams: "cuMemcpyHtoD_v2_ptds" becomes "cuMemcpyHtoD".
std::string_view plain_name(std::string_view name);

}  // namespace shakedown
