#include "report/records.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <sstream>

#include <shakedown/text.hpp>

namespace shakedown {

constexpr const char* no_toolkit = "none";

std::string own_toolkit_text() {
  return SHAKEDOWN_TOOLKIT_VERSION == 0 ? no_toolkit : version_text(SHAKEDOWN_TOOLKIT_VERSION);
}

double busy_share(const std::vector<CoreWork>& cores, double seconds) {
  double busy = 0;
  for (const CoreWork& work : cores) busy += work.busy_seconds;
  return busy > 0 && seconds > 0 ? std::min(busy / seconds / static_cast<double>(cores.size()), 1.0) : 0;
}

std::size_t& Tally::count_for(const Verdict& verdict) {
  if (verdict.status == Status::failed) return verdict.is_known_failure() ? known_failures : failed;
  return verdict.status == Status::passed ? passed : waived;
}

Tally& Tally::operator+=(const Tally& other) {
  return *this = {passed + other.passed, waived + other.waived, failed + other.failed,
                  known_failures + other.known_failures};
}

const SampleDescription* RunRecords::sample(const std::string& name) const {
  const auto found = std::find_if(samples.begin(), samples.end(), [&](const auto& one) { return one.name == name; });
  return found == samples.end() ? nullptr : &*found;
}

std::vector<int> RunRecords::devices() const {
  if (!options.devices.empty()) return options.devices;
  std::vector<int> all(std::max<std::size_t>(machine.devices.size(), 1));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

bool RunRecords::tests_an_integrated_gpu() const {
  const std::vector<int> tested = devices();
  return std::any_of(tested.begin(), tested.end(), [&](std::size_t device) {
    return device < machine.devices.size() && machine.devices[device].flag(Attribute::integrated);
  });
}

int RunRecords::toolkit_version() const {
  std::int16_t major = 0, minor = 0;
  char dot = 0;
  std::istringstream(toolkit) >> major >> dot >> minor;
  return 1000 * major + 10 * minor;
}

std::string RunRecords::build_text() const {
  return fmt::format("Shakedown {}, built with {}", version,
                     toolkit == no_toolkit ? "no CUDA toolkit" : "CUDA " + toolkit);
}

}  // namespace shakedown
