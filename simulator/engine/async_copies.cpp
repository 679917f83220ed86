// cp.async. The bytes move at once, but count as unset until their thread has waited for them.
#include <algorithm>

#include "engine/handlers.hpp"
#include "engine/regions.hpp"

namespace shakedown::sim {
namespace {

// Reads what each lane asks for into `values`, and returns the lanes that read only unset bytes.
LaneMask read_copy_sources(const Step& step, std::byte* values) {
  const Instruction& instruction = step.instruction;
  const std::size_t size = instruction.mode;
  LaneMask unset = 0;
  const auto read = [&](LaneMask lanes, AddressOperand address, std::size_t start, unsigned bytes) {
    address.displacement += static_cast<std::int64_t>(start);
    const Step readers{step.warp, step.frame, instruction, lanes};
    for (Accesses accesses(readers, address, Space::global, AccessKind::read, bytes); accesses.next();) {
      const Access access = accesses.access();
      announce_access(access);
      for (const unsigned lane : Each(access.lanes)) {
        std::memcpy(values + lane * size + start, access.region.data + access.offsets[lane], bytes);
        if (access.region.set != nullptr && start == 0 && access.region.set[access.offsets[lane]] == 0)
          unset |= only(lane);
      }
    }
  };

  LaneMask whole = 0;
  for (const unsigned lane : Each(step.lanes)) {
    const std::size_t wanted = step.frame.get(instruction.sources[0], lane);
    if (wanted >= size) {
      whole |= only(lane);
    } else {
      for (std::size_t byte = 0; byte < wanted; ++byte) read(only(lane), instruction.source_address, byte, 1);
    }
  }
  read(whole, instruction.source_address, 0, size);
  return unset;
}

void finish_copy(const Step& step, const PendingCopy& copy, LaneMask lanes) {
  const std::size_t size = copy.instruction->mode;
  std::byte values[warp_size * 16];
  for (const unsigned lane : Each(lanes)) {
    std::memcpy(values + lane * size, copy.region.data + copy.offsets[lane], size);
    std::memset(copy.region.set + copy.offsets[lane], has(copy.unset, lane) ? 0 : 1, size);
  }
  // The write may happen at any time until now, so it is announced at both ends.
  const Step copiers{step.warp, step.frame, *copy.instruction, lanes};
  Access access{copiers, AccessKind::write, copy.instruction->mode, lanes, copy.region, copy.offsets, values};
  access.is_repeated = true;
  announce_access(access);
}

}  // namespace

void start_copy(const Step& step) {
  const Instruction& instruction = step.instruction;
  const std::size_t size = instruction.mode;
  std::byte values[warp_size * 16] = {};
  const LaneMask unset = read_copy_sources(step, values);
  for (Accesses accesses(step, instruction.address, Space::shared, AccessKind::write, size); accesses.next();) {
    const Access access = accesses.access(values);
    announce_access(access);
    for (const unsigned lane : Each(access.lanes)) {
      std::memcpy(access.region.data + access.offsets[lane], values + lane * size, size);
      std::memset(access.region.set + access.offsets[lane], 0, size);
    }
    step.warp.pending_copies.push_back(
        {&instruction, access.lanes, unset, access.region, access.offsets, step.warp.committed_groups});
  }
}

void commit_copies(const Step& step) {
  for (const unsigned lane : Each(step.lanes)) ++step.warp.committed_groups[lane];
}

void wait_for_copies(const Step& step) {
  std::vector<PendingCopy>& copies = step.warp.pending_copies;
  for (PendingCopy& copy : copies) {
    LaneMask due = 0;
    for (const unsigned lane : Each(copy.lanes & step.lanes)) {
      if (step.warp.committed_groups[lane] - copy.groups[lane] > step.instruction.mode) due |= only(lane);
    }
    if (due != 0) finish_copy(step, copy, due);
    copy.lanes &= ~due;
  }
  copies.erase(std::remove_if(copies.begin(), copies.end(), [](const PendingCopy& copy) { return copy.lanes == 0; }),
               copies.end());
}

}  // namespace shakedown::sim
