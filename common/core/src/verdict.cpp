#include <shakedown/verdict.hpp>

#include <algorithm>
#include <charconv>
#include <sstream>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

using State = DriverReading::State;

Result setup_failure(const std::string& message) { return Failure(Cause::setup, message).result(); }

std::string why_no_gpu(const DriverReading& driver, const Platform& platform) {
  switch (driver.state) {
    case State::hidden:
      return format("CUDA_VISIBLE_DEVICES='{}' hides every GPU", platform.visible_devices.value_or(""));
    case State::stub: return format("{} is the toolkit's stub, not a driver", driver.detail);
    case State::no_device: return format("the driver finds no device ({})", driver.detail);
    default: return "no NVIDIA driver is installed (libcuda.so.1 was not found)";
  }
}

std::string cure_for_denied_nodes(const Platform& platform) {
  if (platform.tegra) return "Add this user to the groups 'video' and 'render', and log in again";
  if (platform.container) return "Start the container again with its GPUs, and check that /dev/nvidia* open in it";
  return "Check that the modules nvidia and nvidia_uvm are loaded, and that this user can open /dev/nvidia*";
}

std::string cure_for(const DriverReading& driver, const Platform& platform) {
  switch (driver.state) {
    case State::not_installed:
      return platform.container ? "Start the container with NVIDIA's runtime, which brings the driver in"
                                : "Install the NVIDIA driver, or put its folder on the loader's path";
    case State::stub: return "Take the stub's folder out of LD_LIBRARY_PATH";
    case State::wont_load: return "Reinstall the NVIDIA driver, or remove that file if it is not the driver's";
    default: break;
  }
  constexpr int invalid_device = 101;
  if (platform.visible_devices && (driver.state == State::no_device || driver.error == invalid_device)) {
    return format("Unset CUDA_VISIBLE_DEVICES, now '{}', or make it name each GPU once", *platform.visible_devices);
  }
  switch (driver.error) {
    case 802: return "Start nvidia-fabricmanager, of the driver's exact version";
    case 803: return "libcuda and the kernel module differ in version: reboot, or finish the driver's upgrade";
    case 804: return "This GPU can't use a forward-compatibility libcuda: remove cuda-compat, or update the driver";
    default: return cure_for_denied_nodes(platform);
  }
}

// Whether one entry of CUDA_ARCHITECTURES, such as "87-real", might run on the GPU. In doubt the launch decides.
bool might_run(std::string_view entry, int compute_capability, int oldest_code) {
  int built_for = 0;
  if (std::from_chars(entry.data(), entry.data() + entry.size(), built_for).ec != std::errc{}) return true;
  if (built_for > compute_capability || built_for < oldest_code) return false;
  const bool has_ptx = entry.find("-real") == std::string_view::npos;
  return has_ptx || built_for / 10 == compute_capability / 10;
}

// Code for less than the compute capability that a sample needs would load, with its newer instructions left out.
bool might_have_kernel_image(const Description& sample, const DeviceFacts& gpu) {
  int oldest_code = 0;
  for (const Need& need : sample.needs) oldest_code = std::max(oldest_code, need.lowest_compute_capability());
  const Build& build = sample.build;
  std::istringstream entries(build.architectures);
  for (std::string entry; entries >> entry;) {
    if (might_run(entry, gpu.compute_capability(), oldest_code)) return true;
  }
  return build.architectures.empty();
}

}  // namespace

std::optional<Result> check_machine(const DriverReading& driver, const Platform& platform, bool require_gpu) {
  if (driver.state == State::ready) return std::nullopt;
  if (driver.state == State::wont_load) {
    return setup_failure(format("the driver won't load: {}. {}", driver.detail, cure_for(driver, platform)));
  }
  if (driver.state == State::call_failed) {
    return setup_failure(format("the driver won't answer: {}. {}", driver.detail, cure_for(driver, platform)));
  }

  const std::string why = why_no_gpu(driver, platform);
  const std::optional<std::string> sign = sign_of_a_gpu(platform);
  if (sign && driver.state != State::hidden) {
    return setup_failure(format("{}, but {}. {}", *sign, why, cure_for(driver, platform)));
  }
  if (require_gpu) return setup_failure("a GPU is required, but " + why);
  Result waiver;
  waiver.waive({"gpu"}, "gpu is missing: " + why);
  return waiver;
}

std::optional<Result> check_device(const Description& sample, const DeviceFacts& gpu) {
  // Needs come first: what the platform lacks, it lacks however the sample was built.
  std::vector<std::string> missing;
  std::vector<std::string> reasons;
  for (const Need& need : sample.needs) {
    const Answer answer = need.answer(gpu, sample.build.toolkit);
    if (!answer.is_no()) continue;
    missing.push_back(need.name());
    reasons.push_back(format("{} is missing: {}", need.name(), answer.evidence));
  }
  if (!missing.empty()) {
    Result waiver;
    waiver.waive(missing, join(reasons, "; "));
    return waiver;
  }

  if (gpu.driver / 1000 < sample.build.toolkit / 1000) {
    return setup_failure(format(
        "the driver is for CUDA {}, too old for this build with CUDA {}. Update it, or rebuild with a CUDA {} toolkit",
        version_text(gpu.driver), version_text(sample.build.toolkit), gpu.driver / 1000));
  }
  if (!might_have_kernel_image(sample, gpu)) {
    return setup_failure(
        format("no kernel image for {0} (sm_{1}): this build is for {2}. Rebuild with -DCMAKE_CUDA_ARCHITECTURES={1}",
               gpu.name, gpu.compute_capability(), sample.build.architectures));
  }
  constexpr int prohibited = 2;
  if (gpu.value(Attribute::compute_mode) == prohibited) {
    return setup_failure("the GPU's compute mode is 'prohibited'. As root, run 'nvidia-smi -c DEFAULT'");
  }
  return std::nullopt;
}

void check_device_index(int device, std::size_t device_count) {
  if (static_cast<std::size_t>(device) < device_count) return;
  throw UsageError(format("there is no device {}: CUDA sees {} GPU{}, numbered from 0", device, device_count,
                          device_count == 1 ? "" : "s"));
}

}  // namespace shakedown
