#include <shakedown/driver_calls.hpp>

#include <shakedown/text.hpp>

#include "late_binding.hpp"
#include "memory_probe.hpp"

#define FORWARD(...) SHAKEDOWN_FORWARD(::shakedown::load_library("libcuda.so.1"), __VA_ARGS__)

CUresult cuGetErrorName(CUresult error, const char** name) { FORWARD(cuGetErrorName, error, name); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { FORWARD(cuDeviceGet, device, ordinal); }
CUresult cuCtxGetCurrent(CUcontext* context) { FORWARD(cuCtxGetCurrent, context); }
CUresult cuMemGetInfo(size_t* free, size_t* total) { FORWARD(cuMemGetInfo, free, total); }

CUresult cuMemGetAllocationGranularity(size_t* size, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags kind) {
  FORWARD(cuMemGetAllocationGranularity, size, properties, kind);
}
CUresult cuMemAddressReserve(CUdeviceptr* range, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  FORWARD(cuMemAddressReserve, range, size, alignment, hint, flags);
}
CUresult cuMemAddressFree(CUdeviceptr range, size_t size) { FORWARD(cuMemAddressFree, range, size); }
CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  FORWARD(cuMemCreate, handle, size, properties, flags);
}
CUresult cuMemRelease(CUmemGenericAllocationHandle handle) { FORWARD(cuMemRelease, handle); }
CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  FORWARD(cuMemMap, address, size, offset, handle, flags);
}
CUresult cuMemUnmap(CUdeviceptr address, size_t size) { FORWARD(cuMemUnmap, address, size); }
CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* grants, size_t count) {
  FORWARD(cuMemSetAccess, address, size, grants, count);
}
CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  FORWARD(cuMemRetainAllocationHandle, handle, address);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) { FORWARD(cuModuleLoadData, module, image); }
CUresult cuModuleUnload(CUmodule module) { FORWARD(cuModuleUnload, module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  FORWARD(cuModuleGetFunction, function, module, name);
}
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** extra) {
  FORWARD(cuLaunchKernel, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, arguments,
          extra);
}

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* pitches, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  FORWARD(cuTensorMapEncodeTiled, map, type, rank, address, sizes, pitches, box, steps, interleave, swizzle, promotion,
          fill);
}

#if CUDA_VERSION >= 12050
CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource* resource, CUdevResourceType type) {
  FORWARD(cuDeviceGetDevResource, device, resource, type);
}
CUresult cuDevSmResourceSplitByCount(CUdevResource* groups, unsigned* group_count, const CUdevResource* whole,
                                     CUdevResource* rest, unsigned flags, unsigned at_least) {
  FORWARD(cuDevSmResourceSplitByCount, groups, group_count, whole, rest, flags, at_least);
}
CUresult cuDevResourceGenerateDesc(CUdevResourceDesc* description, CUdevResource* resources, unsigned count) {
  FORWARD(cuDevResourceGenerateDesc, description, resources, count);
}
CUresult cuGreenCtxCreate(CUgreenCtx* context, CUdevResourceDesc description, CUdevice device, unsigned flags) {
  FORWARD(cuGreenCtxCreate, context, description, device, flags);
}
CUresult cuGreenCtxDestroy(CUgreenCtx context) { FORWARD(cuGreenCtxDestroy, context); }
CUresult cuGreenCtxStreamCreate(CUstream* stream, CUgreenCtx context, unsigned flags, int priority) {
  FORWARD(cuGreenCtxStreamCreate, stream, context, flags, priority);
}
#endif

namespace shakedown {

void check(CUresult status, const CallSite& site) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  if (cuGetErrorName(status, &name) != CUDA_SUCCESS) name = "an unnamed error";
  const std::string what = format("{} gave {} ({})", site.text(), name, static_cast<int>(status));
  if (status == CUDA_ERROR_OUT_OF_MEMORY) fail_out_of_memory(what, request_of(site.call));
  if (status == CUDA_ERROR_DEVICE_UNAVAILABLE) fail_unavailable(what);
  fail(Cause::cuda_error, what);
}

}  // namespace shakedown
