#include <shakedown/step.hpp>

// Some packagings of CUDA 12.2 come without NVTX. Steps then go unnamed.
#if !defined(SHAKEDOWN_SIMULATOR) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
namespace {
void nvtxRangePushA(const char* /*name*/) {}
void nvtxRangePop() {}
}  // namespace
#endif

namespace shakedown {

Step::Step(const std::string& name) { nvtxRangePushA(name.c_str()); }
Step::~Step() { nvtxRangePop(); }

}  // namespace shakedown
