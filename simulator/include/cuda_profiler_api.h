// Where a profiler should start and stop. No profiler watches the simulated GPU, so these do nothing.
#pragma once

#include "cuda_runtime_api.h"

SHAKEDOWN_BEGIN_API
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);
SHAKEDOWN_END_API
