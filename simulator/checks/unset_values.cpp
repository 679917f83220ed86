#include "checks/unset_values.hpp"

#include <cinttypes>

#include "checks/describe.hpp"
#include "support/text.hpp"

namespace shakedown::sim {
namespace {

const char* use_text(Use use) {
  switch (use) {
    case Use::condition: return "decides a branch by such a value.";
    case Use::address: return "computes an address from such a value.";
    case Use::store: return "stores a result that comes from such a value.";
    case Use::atomic: return "does an atomic operation with such a value.";
    default: return "prints such a value.";
  }
}

}  // namespace

UnsetValueCheck::Origin& UnsetValueCheck::note(const Step& step, unsigned lane) {
  if (origins_.size() <= step.instruction.number) origins_.resize(step.grid().device.symbols.instructions.size());
  Origin& origin = origins_[step.instruction.number];
  origin.block = step.warp.block->number;
  origin.thread = step.warp.number * warp_size + lane;
  return origin;
}

void UnsetValueCheck::loaded_unset(const Access& access, unsigned lane) {
  Origin& origin = note(access.step, lane);
  origin.region = access.region;
  origin.place = access.offsets[lane];
}

void UnsetValueCheck::shuffled_from_absent(const Step& step, unsigned lane, unsigned absent_lane) {
  note(step, lane).place = absent_lane;
}

void UnsetValueCheck::used_unset(const Step& step, unsigned lane, Use use, std::uint32_t origin_number) {
  if (findings_.is_holding_back()) return;
  const Grid& grid = step.grid();
  std::vector<std::string> details = {action_text(step, lane, use_text(use))};
  if (origin_number == 0) {
    findings_.hold_back(FindingKind::unset_value, "A kernel uses a variable that was never given a value.",
                        with_calls(details, grid, &step.frame));
    return;
  }
  const Instruction& source = *grid.device.symbols.instructions[origin_number];
  const Origin& origin = origins_[origin_number];
  const std::string who =
      line_text(source.line) + ": " + thread_text(grid.launch.grid, grid.launch.block, origin.block, origin.thread);
  if (source.flow == Flow::collective) {
    details.insert(
        details.begin(),
        who + format(" shuffles from lane %" PRIu64 ", which has ended, or is not in the mask.", origin.place));
    findings_.hold_back(FindingKind::shuffle, "A kernel uses a value from a lane that took no part in the shuffle.",
                        with_calls(details, grid, &step.frame));
    return;
  }
  details.insert(details.begin(), who + format(" reads byte %" PRIu64 " of ", origin.place) +
                                      region_text(origin.region, grid.device.symbols) + ", which holds no value yet.");
  findings_.hold_back(FindingKind::unset_value, "A kernel uses a value from memory that nothing has set.",
                      with_calls(details, grid, &step.frame));
}

}  // namespace shakedown::sim
