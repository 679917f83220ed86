// NVRTC can't make machine code for a GPU that is newer than itself. Such a GPU still runs the PTX of an older
// architecture, which its driver compiles.
#pragma once

#include <shakedown/nvrtc_calls.hpp>

#if !__has_include(<nvrtc.h>)
nvrtcResult nvrtcGetNumSupportedArchs(int* count);
nvrtcResult nvrtcGetSupportedArchs(int* architectures);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, std::size_t* size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx);
#endif

namespace shakedown {

// The architecture to compile for, as a number such as 87: the GPU's own if NVRTC knows it, or else the newest before
// it that NVRTC knows. A GPU older than all of them gets its own, so that NVRTC's error names it.
int nvrtc_architecture(int compute_capability);

}  // namespace shakedown
