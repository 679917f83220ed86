// NVRTC, for samples that declare the need `nvrtc`. They call it as usual, and CUDA_CHECK takes its results.
// Nothing links -lnvrtc. The harness binds the functions listed below, and a sample binds any other with one line:
//
//   SHAKEDOWN_BIND_NVRTC(nvrtcGetPTX);
#pragma once

#include <cstddef>

#include <shakedown/check.hpp>
#include <shakedown/handles.hpp>
#include <shakedown/late_binding.hpp>

#define SHAKEDOWN_BIND_NVRTC(function) SHAKEDOWN_BIND(::shakedown::load_toolkit_library("nvrtc"), function)

#if __has_include(<nvrtc.h>)
#include <nvrtc.h>
#else
// A toolkit can be installed without NVRTC. The sample must still build there, to say so.
// NOLINTBEGIN(readability-identifier-naming)
enum nvrtcResult : int { NVRTC_SUCCESS = 0, NVRTC_ERROR_OUT_OF_MEMORY = 1 };
using nvrtcProgram = struct OpaqueProgram*;
// NOLINTEND(readability-identifier-naming)
const char* nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int* major, int* minor);
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin);
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, std::size_t* size);
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char* code);
#endif

namespace shakedown {

void check(nvrtcResult status, const CallSite& site);

namespace destroy {
inline void program(nvrtcProgram program) { CUDA_CHECK_NOTHROW(nvrtcDestroyProgram(&program)); }
}  // namespace destroy

using NvrtcProgram = Handle<nvrtcProgram, destroy::program>;

}  // namespace shakedown
