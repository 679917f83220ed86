// In place of src/memory_probe.cpp, which asks the driver and NVML why memory ran out.
#include "memory_probe.hpp"

#include <shakedown/check.hpp>
#include <shakedown/size_text.hpp>

namespace shakedown {
namespace {

std::uint64_t simulated_memory_bytes = 0;

}  // namespace

void set_gpu_to_probe(const DeviceFacts& gpu) { simulated_memory_bytes = gpu.memory_bytes; }

void fail_out_of_memory(const std::string& what, Request /*request*/) {
  fail(Failure(Cause::out_of_memory, what + ", and the simulated GPU has " + size_text(simulated_memory_bytes))
           .with_cure("Choose a smaller size, or raise SHAKEDOWN_SIM_MEMORY_MIB.")
           .with_error(cudaErrorMemoryAllocation));
}

void fail_bad_alloc() {
  fail(explain_out_of_memory("an allocation threw std::bad_alloc", Request::host, probe_host_memory()));
}

void fail_unavailable(const std::string& what) {
  fail(Failure(Cause::cuda_error, what).with_error(cudaErrorDevicesUnavailable));
}

}  // namespace shakedown
