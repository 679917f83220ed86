// The small instructions that need more than a lane's registers.
#include "engine/handlers.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {

void pack(const Step& step) {
  const Instruction& instruction = step.instruction;
  const std::uint64_t part = (std::uint64_t{1} << instruction.mode) - 1;
  PerLane<std::uint64_t> packed{};
  Unset unset{all_lanes, step.frame.unset(instruction.inputs[0]).origin};
  unsigned shift = 0;
  for (const Operand input : instruction.inputs) {
    const auto* const values = step.frame.values<std::uint32_t>(input);
    for (unsigned lane = 0; lane < warp_size; ++lane) packed[lane] |= (values[lane] & part) << shift;
    unset.lanes &= step.frame.unset(input).lanes;
    shift += instruction.mode;
  }
  for (const unsigned lane : Each(step.lanes)) step.frame.put(instruction.result, lane, packed[lane]);
  step.frame.mark(instruction.result, step.lanes, unset);
}

void unpack(const Step& step) {
  const Instruction& instruction = step.instruction;
  const std::uint64_t part = (std::uint64_t{1} << instruction.mode) - 1;
  const Unset unset = step.frame.unset(instruction.sources[0]);
  PerLane<std::uint64_t> packed;
  for (unsigned lane = 0; lane < warp_size; ++lane) packed[lane] = step.frame.get(instruction.sources[0], lane);
  unsigned shift = 0;
  for (const Operand output : instruction.outputs) {
    auto* const values = step.frame.values<std::uint32_t>(output);
    for (const unsigned lane : Each(step.lanes))
      values[lane] = static_cast<std::uint32_t>(packed[lane] >> shift & part);
    step.frame.mark(output, step.lanes, unset);
    shift += instruction.mode;
  }
}

void address_in_frame(const Step& step) {
  const Address address = step.instruction.address.displacement + depth_offset(step.frame.depth);
  for (const unsigned lane : Each(step.lanes)) step.frame.put(step.instruction.result, lane, address);
  step.frame.mark(step.instruction.result, step.lanes);
}

void is_in_space(const Step& step) {
  for (const unsigned lane : Each(step.lanes)) {
    const Address address = step.frame.get(step.instruction.sources[0], lane);
    const Allocation* const allocation = step.grid().device.memory.find(address);
    const bool is_constant = allocation != nullptr && allocation->kind == MemoryKind::constant;
    const Space space = is_constant ? Space::constant : space_of(address);
    step.frame.put(step.instruction.result, lane, space == step.instruction.memory.space ? 1 : 0);
  }
  step.frame.mark(step.instruction.result, step.lanes);
}

void active_mask(const Step& step) {
  for (const unsigned lane : Each(step.lanes)) step.frame.put(step.instruction.result, lane, step.lanes);
  step.frame.mark(step.instruction.result, step.lanes);
}

void sleep(const Step& step) {
  step.grid().device.clock += step.frame.get(step.instruction.sources[0], first_lane(step.lanes));
  ++step.warp.polls;
}

void trap(const Step& step) { stop(step, first_lane(step.lanes), Stop::trap); }

void not_simulated(const Step& step) {
  stop(step, first_lane(step.lanes), Stop::not_simulated, step.instruction.why_not_simulated);
}

}  // namespace shakedown::sim
