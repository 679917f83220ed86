// What a call uses, and what a board that lacks it does with the call.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <shakedown/capability.hpp>

#include "board/limits.hpp"
#include "inject/call.hpp"

namespace shakedown {

std::vector<Capability> capabilities_used(const Call& call);

struct Refusal {
  std::string lacking;  // a capability, or "memory" or "shared_memory"
  int error = 0;        // a CUresult. With 0 the board accepts the call, and fails a later one
  std::string alternative;
};

// `bytes_held` is the sum of the earlier allocations that take the board's memory.
std::optional<Refusal> refusal_of(const Call& call, const DeviceFacts& board, std::uint64_t bytes_held);
bool takes_board_memory(const Call& call, const DeviceFacts& board);

}  // namespace shakedown
