#include <shakedown/run.hpp>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <shakedown/check.hpp>
#include <shakedown/needs_check.hpp>
#include <shakedown/text.hpp>

namespace shakedown {

Run::Run(Description sample, Settings settings, DeviceFacts gpu)
    : sample_(std::move(sample)), settings_(std::move(settings)), gpu_(std::move(gpu)) {}

std::size_t Run::value(const SizeOption& option) const {
  const auto found = settings_.sizes.find(option.name);
  if (found != settings_.sizes.end()) return found->second;
  throw std::logic_error(fmt::format("the sample reads --{} and doesn't declare it with option()", option.name));
}

std::optional<std::string> Run::text(const TextOption& option) const {
  const auto given = settings_.texts.find(option.name);
  if (given == settings_.texts.end()) return std::nullopt;
  return given->second;
}

bool Run::has(const Need& need) const {
  const std::vector<Need>& declared = sample_.uses_if_present;
  if (std::none_of(declared.begin(), declared.end(), [&](const Need& other) { return other.name() == need.name(); })) {
    throw std::logic_error(
        fmt::format("the sample asks for {} and doesn't declare it with uses_if_present()", need.name()));
  }
  const int oldest_code = need.lowest_compute_capability();
  if (oldest_code != 0 && !might_have_code_for(sample_.build, gpu_, oldest_code)) return false;
  return need.answer(gpu_, sample_.build.toolkit).is_yes();
}

int Run::host_numa_node() const {
  return std::max(gpu_.value(Attribute::host_numa_id).value_or(0), 0);  // -1 on a machine without NUMA
}

cudaMemLocation Run::host_pool_location() const {
  // A pool on a NUMA node needs system calls that Docker forbids by default.
  if (gpu_.flag(Attribute::host_memory_pools) || gpu_.value(Attribute::host_numa_memory_pools) == 0) {
    return {cudaMemLocationTypeHost, 0};
  }
  return {cudaMemLocationTypeHostNuma, host_numa_node()};
}

void Run::expect(const std::string& claim, bool holds) {
  if (!holds) fail(Cause::wrong_result, "it is not true that " + claim);
  print("ok: {}\n", claim);
}

void Run::metric(const std::string& name, double value, const std::string& unit) {
  if (!simulated) metrics_.push_back({name, value, unit});
}

void Run::timeline(Chart chart) {
  if (simulated) return;
  std::size_t room = 300;  // more spans would take a result file past its limit
  for (const Chart& earlier : timelines_) room -= earlier.spans.size();
  if (chart.spans.size() > room) {
    chart.spans.resize(room);
    chart.title += " (its start)";
  }
  timelines_.push_back(std::move(chart));
}

void Run::compared(const std::string& what, std::size_t count, const std::optional<std::string>& mismatch) {
  const char* const when = checking_again_ ? ", after the timed runs" : "";
  if (mismatch) fail(Cause::wrong_result, fmt::format("{}{}: {}", what, when, *mismatch));
  values_compared_ += count;
  if (!checking_again_) print("ok: {} ({} value{})\n", what, count, count == 1 ? "" : "s");
}

void Run::expect_same_size(const std::string& what, std::size_t actual, std::size_t expected) {
  if (actual != expected) fail(Cause::wrong_result, fmt::format("{}: {} values, expected {}", what, actual, expected));
}

}  // namespace shakedown
