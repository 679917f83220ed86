// The calls that are declared, and fail by name.
#include "runtime/call.hpp"

using namespace shakedown::sim::runtime;

#define SHAKEDOWN_DEFAULT(value)
#define SHAKEDOWN_NOT_SIMULATED(name, ...)                \
  cudaError_t name(__VA_ARGS__) {                         \
    return api_call(#name, [] { not_simulated(#name); }); \
  }
#include "include/shakedown_sim/not_simulated.def"
#undef SHAKEDOWN_NOT_SIMULATED
#undef SHAKEDOWN_DEFAULT

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
