// The one gate before a sample, `shakedown needs` and SHAKEDOWN_NEEDS: may this program run on this machine?
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <shakedown/description.hpp>
#include <shakedown/driver.hpp>
#include <shakedown/platform.hpp>
#include <shakedown/result.hpp>

namespace shakedown {

struct NeedsReport {
  Result verdict;                              // `passed` means that the program may run
  std::map<std::string, Answer> answers = {};  // by need. Empty if there is no GPU to ask
  std::optional<DeviceFacts> gpu = {};         // that answered

  std::vector<std::string> notes() const;  // one for each answer that is unknown
};

// `gpu`, and then each name once. Throws a UsageError.
std::vector<Need> parse_needs(const std::vector<std::string>& names);

// The same for `names` and what SHAKEDOWN_REQUIRE_GPU requires. It is empty if not even a GPU is required.
std::vector<Need> required_needs(std::vector<std::string> names, bool gpu);
std::vector<std::string> environment_required_capabilities();  // without "gpu". Throws a UsageError

// A program that is not ours, so that nothing is known of its build.
Description program_with(std::vector<Need> needs);

// The verdict is a failure unless the GPU is known to have all that is `required`, whatever the program needs.
NeedsReport report_on_needs(const Description& program, const std::vector<Need>& required, const DeviceFacts& gpu);
// The same for this machine. It starts the driver in the calling process. Throws a UsageError for a bad device.
NeedsReport ask_this_machine(const Description& program, const std::vector<Need>& required, int device);

// The same for the simulated GPUs, which never meet a requirement.
NeedsReport ask_simulated_gpus(const Description& program, const std::vector<Need>& required, int device,
                               const std::vector<DeviceFacts>& gpus);

// With a resource file, CTest hands each test its GPU in this variable, as "id:N,slots:1".
inline constexpr const char* ctest_gpu_variable = "CTEST_RESOURCE_GROUP_0_GPUS";
// The value of --device, or else the GPU from CTest, or else 0. Throws a UsageError.
int chosen_device(const std::optional<std::string>& option);

// Each returns the verdict that stops the sample, or nothing if it may go on.
std::optional<Result> check_machine(const DriverReading& driver, const Platform& platform, bool require_gpu);
// For a program that describes no build, only the needs and the compute mode are checked.
std::optional<Result> check_device(const Description& sample, const DeviceFacts& gpu);
// Whether the GPU might load code of this build that is for the compute capability `oldest_code`, such as 80, or later.
// The PTX for an older GPU loads too, but with the newer instructions left out.
bool might_have_code_for(const Build& build, const DeviceFacts& gpu, int oldest_code);
// The version that its needs go by: that of Shakedown's own toolkit, if it describes no build.
inline int toolkit_of(const Description& sample) {
  return sample.build.toolkit != 0 ? sample.build.toolkit : SHAKEDOWN_TOOLKIT_VERSION;
}

// Whether CUDA_VISIBLE_DEVICES could be why the driver gives no GPU.
bool visible_devices_may_be_wrong(const DriverReading& driver, const Platform& platform);

// `toolkit` is the version that made the build.
std::string cure_for_missing_kernel_image(const DeviceFacts& gpu, int toolkit);

// Throws a UsageError if the machine has no such device.
void check_device_index(int device, std::size_t device_count);

}  // namespace shakedown
