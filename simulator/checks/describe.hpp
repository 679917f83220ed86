// The words in which findings name places, threads and memory.
#pragma once

#include <string>
#include <vector>

#include "engine/observer.hpp"

namespace shakedown::sim {

std::string line_text(SourceLine line);  // "add.cu:12"
// "thread 3 of block (1, 2)". An index has only as many dimensions as the launch uses.
std::string thread_text(Dimensions grid, Dimensions block, std::uint64_t block_number, unsigned thread);
std::string thread_text(const Warp& warp, unsigned lane);
std::string bytes_text(std::uint64_t bytes);
const char* verb_for(AccessKind kind);

// "the shared array tile (128 bytes)", or "the 400 bytes of device memory that were allocated at add.cu:20".
std::string allocation_text(const Allocation& allocation);
std::string region_text(const Region& region, const Symbols& symbols);

// "add.cu:12: thread 3 of block 1 " and then `action`.
std::string action_text(const Step& step, unsigned lane, const std::string& action);
// Adds the calls that led to the frame, and the kernel's launch.
std::vector<std::string> with_calls(std::vector<std::string> details, const Grid& grid, const Frame* frame);

}  // namespace shakedown::sim
