#include "board/limits.hpp"

#include <algorithm>

#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

std::string versions_note(const DeviceFacts& gpu, const DeviceFacts& board) {
  const auto capability = [](const DeviceFacts& facts) {
    const int number = facts.compute_capability();
    return number == 0 ? "unknown" : format("{}.{}", number / 10, number % 10);
  };
  return format(
      "Programs are told the real compute capability, {} (the board's: {}), and driver, {} (the board's: {}).",
      capability(gpu), capability(board), version_text(gpu.driver),
      board.driver == 0 ? "unknown" : version_text(board.driver));
}

}  // namespace

bool lacks(const DeviceFacts& board, Capability capability) { return row_of(capability).detect(board).is_no(); }

int answer_as(const DeviceFacts& board, Attribute attribute, int real) {
  if (!board.was_asked(attribute)) return real;
  // The board's driver would refuse a query that it doesn't know. But a newer CUDA runtime can't start if one fails.
  const int on_board = board.value(attribute).value_or(0);
  switch (kind_of(attribute)) {
    case AttributeKind::amount: return std::min(real, on_board);
    case AttributeKind::bit_mask: return real & on_board;
    case AttributeKind::restriction: return std::max(real, on_board);
    case AttributeKind::description: break;
  }
  return real;
}

std::uint64_t memory_as(const DeviceFacts& board, std::uint64_t real_bytes) {
  return board.memory_bytes == 0 ? real_bytes : std::min(real_bytes, board.memory_bytes);
}

DeviceFacts cut_down(DeviceFacts gpu, const DeviceFacts& board) {
  gpu.memory_bytes = memory_as(board, gpu.memory_bytes);
  for (auto& [attribute, value] : gpu.attributes) {
    if (value) value = answer_as(board, attribute, *value);
  }
  if (lacks(board, Capability::peer_access)) gpu.peers.clear();
  gpu.emulated_board = std::make_shared<const DeviceFacts>(board);
  return gpu;
}

std::vector<std::string> emulation_notes(const DeviceFacts& gpu, const DeviceFacts& board) {
  std::vector<std::string> beyond;
  std::vector<std::string> unknown;
  if (board.memory_bytes > gpu.memory_bytes) beyond.push_back(size_text(board.memory_bytes) + " of memory");
  if (board.memory_bytes == 0) unknown.emplace_back("memory");
  for (const auto& [attribute, name] : known_attributes()) {
    if (kind_of(attribute) == AttributeKind::description) continue;
    if (!board.was_asked(attribute)) unknown.emplace_back(name);
    const std::optional<int> wanted = board.value(attribute);
    if (!wanted) continue;
    const int told = gpu.value(attribute) ? answer_as(board, attribute, *gpu.value(attribute)) : 0;
    if (told != *wanted) beyond.push_back(format("{} {} (here {})", name, *wanted, told));
  }
  for (const Capability capability : {Capability::second_gpu, Capability::peer_access}) {
    const CapabilityRow& row = row_of(capability);
    if (row.detect(board).is_yes() && !row.detect(gpu).is_yes()) beyond.emplace_back(row.name);
  }

  std::vector<std::string> notes{versions_note(gpu, board)};
  if (!beyond.empty()) notes.push_back(format("The board has what this GPU can't give: {}.", join(beyond, ", ")));
  if (!unknown.empty()) notes.push_back(format("Not known for the board, and so left alone: {}.", join(unknown, ", ")));
  return notes;
}

}  // namespace shakedown
