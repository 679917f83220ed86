// Launches from device code are not simulated. Thrust and CUB name these functions in code that they never call.
// Nothing defines them, so a program that does call one fails to build, or stops there.
#pragma once

#include "../driver_types.h"

extern "C" {
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block, unsigned shared_bytes,
                                        cudaStream_t stream);
__device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
}
