// nvJitLink, for samples that declare the need `nvjitlink`. They call it as usual, and CUDA_CHECK takes its results.
// This takes the place of <nvJitLink.h>, which a toolkit may lack, and whose inline functions need -lnvJitLink.
// So a sample that calls a function which is not listed below declares it as well as binding it:
//
//   nvJitLinkResult nvJitLinkGetInfoLog(nvJitLinkHandle linker, char* log);
//   SHAKEDOWN_BIND_NVJITLINK(nvJitLinkGetInfoLog);
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <shakedown/check.hpp>
#include <shakedown/handles.hpp>
#include <shakedown/late_binding.hpp>

#define SHAKEDOWN_BIND_NVJITLINK(function)                                        \
  SHAKEDOWN_BIND_SYMBOL(::shakedown::load_toolkit_library("nvJitLink"), function, \
                        ::shakedown::nvjitlink_symbol(#function))

enum nvJitLinkResult : int { NVJITLINK_SUCCESS = 0 };
enum nvJitLinkInputType : int { NVJITLINK_INPUT_CUBIN = 1, NVJITLINK_INPUT_PTX, NVJITLINK_INPUT_LTOIR };
using nvJitLinkHandle = struct OpaqueLinker*;

nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* linker, std::uint32_t option_count, const char** options);
nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* linker);
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle linker, nvJitLinkInputType type, const void* data, std::size_t size,
                                 const char* name);
nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle linker);
nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle linker, std::size_t* size);
nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle linker, char* log);
nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle linker, std::size_t* size);
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle linker, void* cubin);

namespace shakedown {

// The name under which the library exports `function`.
std::string nvjitlink_symbol(const char* function);

void check(nvJitLinkResult status, const CallSite& site);

namespace destroy {
inline void linker(nvJitLinkHandle linker) { CUDA_CHECK_NOTHROW(nvJitLinkDestroy(&linker)); }
}  // namespace destroy

using Linker = Handle<nvJitLinkHandle, destroy::linker>;

}  // namespace shakedown
