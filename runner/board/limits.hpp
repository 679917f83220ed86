// What a GPU that plays a board says about itself. It only ever takes away.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <shakedown/capability.hpp>
#include <shakedown/facts.hpp>

namespace shakedown {

// True only if the profile says so. What is unknown is left alone.
bool lacks(const DeviceFacts& board, Capability capability);

int answer_as(const DeviceFacts& board, Attribute attribute, int real);
std::uint64_t memory_as(const DeviceFacts& board, std::uint64_t real_bytes);
DeviceFacts cut_down(DeviceFacts gpu, const DeviceFacts& board);

// Where the emulation falls short of the board, in sentences.
std::vector<std::string> emulation_notes(const DeviceFacts& gpu, const DeviceFacts& board);

}  // namespace shakedown
