// The driver API, for lessons that need it. They call it as usual, and CUDA_CHECK takes its results.
// Nothing links -lcuda. The harness binds the common functions, and a sample binds any other with one line:
//
//   SHAKEDOWN_BIND_DRIVER(cuMemGetAddressRange);
#pragma once

#include <cuda.h>

#include <shakedown/check.hpp>
#include <shakedown/handles.hpp>
#include <shakedown/late_binding.hpp>

#define SHAKEDOWN_BIND_DRIVER(function) SHAKEDOWN_BIND(::shakedown::load_library("libcuda.so.1"), function)

namespace shakedown {

void check(CUresult status, const CallSite& site);

namespace destroy {
inline void module(CUmodule module) { CUDA_CHECK_NOTHROW(cuModuleUnload(module)); }
inline void allocation(CUmemGenericAllocationHandle handle) { CUDA_CHECK_NOTHROW(cuMemRelease(handle)); }
}  // namespace destroy

using Module = Handle<CUmodule, destroy::module>;
using Allocation = Handle<CUmemGenericAllocationHandle, destroy::allocation>;

#if CUDA_VERSION >= 12050
namespace destroy {
inline void green_context(CUgreenCtx context) { CUDA_CHECK_NOTHROW(cuGreenCtxDestroy(context)); }
}  // namespace destroy

using GreenContext = Handle<CUgreenCtx, destroy::green_context>;
#endif

}  // namespace shakedown
