#include <shakedown/nvrtc_calls.hpp>

#include "late_binding.hpp"
#include "memory_probe.hpp"

#define FORWARD(...) SHAKEDOWN_FORWARD(::shakedown::load_toolkit_library("nvrtc"), __VA_ARGS__)

const char* nvrtcGetErrorString(nvrtcResult result) { FORWARD(nvrtcGetErrorString, result); }
nvrtcResult nvrtcVersion(int* major, int* minor) { FORWARD(nvrtcVersion, major, minor); }
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names) {
  FORWARD(nvrtcCreateProgram, program, source, name, header_count, headers, header_names);
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) { FORWARD(nvrtcDestroyProgram, program); }
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
  FORWARD(nvrtcCompileProgram, program, option_count, options);
}
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  FORWARD(nvrtcGetProgramLogSize, program, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { FORWARD(nvrtcGetProgramLog, program, log); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) { FORWARD(nvrtcGetCUBINSize, program, size); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { FORWARD(nvrtcGetCUBIN, program, cubin); }
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t* size) { FORWARD(nvrtcGetLTOIRSize, program, size); }
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char* code) { FORWARD(nvrtcGetLTOIR, program, code); }

namespace shakedown {

void check(nvrtcResult status, const CallSite& site) {
  if (status == NVRTC_SUCCESS) return;
  const std::string what = site.text() + " gave " + nvrtcGetErrorString(status);
  if (status == NVRTC_ERROR_OUT_OF_MEMORY) fail_out_of_memory(what, Request::host);
  fail(Cause::cuda_error, what);
}

}  // namespace shakedown
