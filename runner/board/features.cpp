#include "board/features.hpp"

#include <algorithm>

#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

#include "board/limits.hpp"

namespace shakedown {

Calls Calls::operator+(const Calls& more) const {
  Calls both = *this;
  both.runtime.insert(both.runtime.end(), more.runtime.begin(), more.runtime.end());
  both.driver.insert(both.driver.end(), more.driver.begin(), more.driver.end());
  return both;
}

std::string_view Feature::name() const {
  if (const auto* capability = std::get_if<Capability>(&needs)) return row_of(*capability).name;
  return std::get<Limit>(needs) == Limit::memory ? "memory" : "shared_memory";
}

bool Feature::is_refused_by(const DeviceFacts& board) const {
  if (before_driver != 0 && (board.driver == 0 || board.driver >= before_driver)) return false;
  if (const auto* capability = std::get_if<Capability>(&needs)) return lacks(board, *capability);
  return limit_on(board, std::get<Limit>(needs)).has_value();
}

std::string Feature::alternative_on(const DeviceFacts& board) const {
  const auto* limit = std::get_if<Limit>(&needs);
  if (limit == nullptr) return std::string(alternative);
  const std::uint64_t bytes = limit_on(board, *limit).value_or(0);
  return format(alternative, *limit == Limit::memory ? size_text(bytes) : format("{} bytes", bytes));
}

const Feature& host_access_feature() {
  return *std::find_if(feature_table().begin(), feature_table().end(),
                       [](const Feature& feature) { return feature.condition == Condition::host_access; });
}

std::optional<std::uint64_t> limit_on(const DeviceFacts& board, Limit limit) {
  if (limit == Limit::shared_memory) return board.value(Attribute::shared_memory_opt_in);
  if (board.memory_bytes == 0) return std::nullopt;
  return board.memory_bytes;
}

std::string_view condition_text(Condition condition) {
  switch (condition) {
    case Condition::always: break;
    case Condition::device_pool: return "the pool holds device memory";
    case Condition::host_pool: return "the pool, or the memory's pool, holds host memory";
    case Condition::plain_host_pool: return "the pool, or the memory's pool, holds host memory and names no NUMA node";
    case Condition::numa_host_pool: return "the pool holds host memory on a named NUMA node";
    case Condition::managed_pool: return "the pool holds managed memory";
    case Condition::shareable_pool: return "the pool can be shared through a file descriptor";
    case Condition::advice_for_a_gpu: return "the advice makes a GPU the preferred location, or an accessor";
    case Condition::cooperative: return "the launch is cooperative";
    case Condition::clusters: return "a launch attribute asks for clusters of more than one block";
    case Condition::over_memory: return "the allocation, with the earlier ones, is more than the board's memory";
    case Condition::over_shared_memory: return "it opts in to more dynamic shared memory than the board allows a block";
    case Condition::host_access: return "the CPU touches managed memory that the GPU may be using";
  }
  return "always";
}

}  // namespace shakedown
