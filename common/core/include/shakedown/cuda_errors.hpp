// The CUDA errors that say something about a machine, for code that includes no CUDA header.
#pragma once

namespace shakedown::cuda_error {

// Each has its name in driver_types.h after "cudaError". A test holds the numbers against that header.
#define SHAKEDOWN_CUDA_ERRORS(ERROR)                               \
  ERROR(invalid_value, 1, InvalidValue)                            \
  ERROR(out_of_memory, 2, MemoryAllocation)                        \
  ERROR(not_initialized, 3, InitializationError)                   \
  ERROR(stub_library, 34, StubLibrary)                             \
  ERROR(insufficient_driver, 35, InsufficientDriver)               \
  ERROR(needs_newer_driver, 36, CallRequiresNewerDriver)           \
  ERROR(device_unavailable, 46, DevicesUnavailable)                \
  ERROR(no_device, 100, NoDevice)                                  \
  ERROR(invalid_device, 101, InvalidDevice)                        \
  ERROR(not_licensed, 102, DeviceNotLicensed)                      \
  ERROR(no_kernel_image, 209, NoKernelImageForDevice)              \
  ERROR(ecc_uncorrectable, 214, ECCUncorrectable)                  \
  ERROR(unsupported_ptx, 222, UnsupportedPtxVersion)               \
  ERROR(operating_system, 304, OperatingSystem)                    \
  ERROR(not_found, 500, SymbolNotFound)                            \
  ERROR(not_supported, 801, NotSupported)                          \
  ERROR(system_not_ready, 802, SystemNotReady)                     \
  ERROR(driver_mismatch, 803, SystemDriverMismatch)                \
  ERROR(no_forward_compatibility, 804, CompatNotSupportedOnDevice) \
  ERROR(mps_connection_failed, 805, MpsConnectionFailed)           \
  ERROR(mps_client_terminated, 810, MpsClientTerminated)           \
  ERROR(unknown, 999, Unknown)

#define SHAKEDOWN_DEFINE_ERROR(name, number, ...) inline constexpr int name = (number);
SHAKEDOWN_CUDA_ERRORS(SHAKEDOWN_DEFINE_ERROR)
#undef SHAKEDOWN_DEFINE_ERROR

}  // namespace shakedown::cuda_error
