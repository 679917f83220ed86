#include "memory_probe.hpp"

#include <dlfcn.h>

#include <algorithm>

#include <shakedown/driver_calls.hpp>
#include <shakedown/nvml.hpp>

namespace shakedown {
namespace {

DeviceFacts probed_gpu;

bool has_context() {
  CUcontext context = nullptr;
  return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr && cuCtxGetCurrent(&context) == CUDA_SUCCESS &&
         context != nullptr;
}

// On a full GPU there is no room for the context that CUDA needs to answer. NVML needs none, where it works at all.
std::optional<std::uint64_t> free_memory_by_nvml() {
  if (nvml::init() != nvml::Status::success) return std::nullopt;
  nvml::Device device = nullptr;
  nvml::Memory memory{};
  if (nvml::get_by_uuid(probed_gpu.uuid.c_str(), &device) != nvml::Status::success) return std::nullopt;
  if (nvml::get_memory(device, &memory) != nvml::Status::success) return std::nullopt;
  return memory.free;
}

bool driver_can_reserve(std::uint64_t bytes) {
  constexpr std::uint64_t unit = std::uint64_t{32} << 20;
  const std::uint64_t size = (bytes + unit - 1) / unit * unit;
  CUdeviceptr range = 0;
  const CUresult status = cuMemAddressReserve(&range, size, 0, 0, 0);
  if (status == CUDA_SUCCESS) cuMemAddressFree(range, size);
  return status != CUDA_ERROR_OUT_OF_MEMORY;
}

MemoryFigures probe_memory(Request request) {
  MemoryFigures figures = probe_host_memory();
  figures.device_total = probed_gpu.memory_bytes;
  figures.integrated = probed_gpu.flag(Attribute::integrated);
  if (request == Request::context || !has_context()) {
    figures.device_free = free_memory_by_nvml();
    return figures;
  }

  std::size_t free = 0;
  std::size_t total = 0;
  if (cuMemGetInfo(&free, &total) == CUDA_SUCCESS) {
    figures.device_free = free;
    figures.device_total = total;  // a sample's child process has no facts
  }
  // A Jetson's GPU has fewer addresses than its CPU, so a range must be tried there too.
  const std::uint64_t wanted = std::min(figures.largest_range, 3 * figures.device_total);
  if (!figures.address_limit && probed_gpu.flag(Attribute::virtual_memory_management) && !driver_can_reserve(wanted)) {
    figures.largest_range = largest_that_fits(wanted, driver_can_reserve);
  }
  return figures;
}

}  // namespace

void set_gpu_to_probe(const DeviceFacts& gpu) { probed_gpu = gpu; }

void fail_out_of_memory(const std::string& what, Request request) {
  fail(explain_out_of_memory(what, request, probe_memory(request)).with_error(cudaErrorMemoryAllocation));
}

void fail_bad_alloc() {
  fail(explain_out_of_memory("an allocation threw std::bad_alloc", Request::host, probe_memory(Request::host)));
}

void fail_unavailable(const std::string& what) {
  fail(explain_unavailable(what, probed_gpu.takes_one_process(), probe_memory(Request::context)));
}

}  // namespace shakedown
