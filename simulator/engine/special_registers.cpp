#include <iterator>

#include "engine/handlers.hpp"
#include "support/limits.hpp"

namespace shakedown::sim {
namespace {

using Value = std::uint64_t;

const Launch& launch_of(const Step& step) { return step.grid().launch; }

// There is no model of time. Each reading moves the clock on, so that a loop that waits for it ends soon.
Value read_clock(const Step& step) { return step.grid().device.clock += 1024; }

// It gives one value for the whole warp, or one for each lane.
struct SpecialRegister {
  std::string_view name;
  Value (*of_warp)(const Step&);
  Value (*of_lane)(const Step&, unsigned lane) = nullptr;
};

template <unsigned Dimensions::* axis>
Value thread_index(const Step& step, unsigned lane) {
  const Dimensions block = launch_of(step).block;
  const unsigned thread = step.warp.number * warp_size + lane;
  if (axis == &Dimensions::x) return thread < block.x ? thread : thread % block.x;
  return axis == &Dimensions::y ? thread / block.x % block.y : thread / block.x / block.y;
}
template <unsigned Dimensions::* axis>
Value block_index(const Step& step) {
  return coordinates(step.warp.block->number, launch_of(step).grid).*axis;
}
template <Dimensions Launch::* shape, unsigned Dimensions::* axis>
Value extent(const Step& step) {
  return launch_of(step).*shape.*axis;
}

constexpr SpecialRegister special_registers[] = {
    {"%tid.x", nullptr, thread_index<&Dimensions::x>},
    {"%tid.y", nullptr, thread_index<&Dimensions::y>},
    {"%tid.z", nullptr, thread_index<&Dimensions::z>},
    {"%ctaid.x", block_index<&Dimensions::x>},
    {"%ctaid.y", block_index<&Dimensions::y>},
    {"%ctaid.z", block_index<&Dimensions::z>},
    {"%ntid.x", extent<&Launch::block, &Dimensions::x>},
    {"%ntid.y", extent<&Launch::block, &Dimensions::y>},
    {"%ntid.z", extent<&Launch::block, &Dimensions::z>},
    {"%nctaid.x", extent<&Launch::grid, &Dimensions::x>},
    {"%nctaid.y", extent<&Launch::grid, &Dimensions::y>},
    {"%nctaid.z", extent<&Launch::grid, &Dimensions::z>},
    {"%laneid", nullptr, [](const Step&, unsigned lane) -> Value { return lane; }},
    {"%lanemask_eq", nullptr, [](const Step&, unsigned lane) -> Value { return only(lane); }},
    {"%lanemask_lt", nullptr, [](const Step&, unsigned lane) -> Value { return first_lanes(lane); }},
    {"%lanemask_le", nullptr, [](const Step&, unsigned lane) -> Value { return first_lanes(lane + 1); }},
    {"%lanemask_ge", nullptr, [](const Step&, unsigned lane) -> Value { return ~first_lanes(lane); }},
    {"%lanemask_gt", nullptr, [](const Step&, unsigned lane) -> Value { return ~first_lanes(lane + 1); }},
    {"%warpid", [](const Step& step) -> Value { return step.warp.number; }},
    {"%nwarpid", [](const Step&) -> Value { return limits::threads_per_multiprocessor / warp_size; }},
    {"%smid", [](const Step& step) -> Value { return step.warp.block->number % limits::multiprocessors; }},
    {"%nsmid", [](const Step&) -> Value { return limits::multiprocessors; }},
    {"%gridid", [](const Step& step) -> Value { return step.grid().device.launches; }},
    {"%dynamic_smem_size", [](const Step& step) -> Value { return launch_of(step).dynamic_shared_bytes; }},
    {"%total_smem_size",
     [](const Step& step) -> Value {
       return launch_of(step).dynamic_shared_bytes + launch_of(step).kernel->static_shared_bytes;
     }},
    {"%envreg1", [](const Step& step) -> Value { return step.grid().workspace >> 32; }},
    {"%envreg2", [](const Step& step) -> Value { return step.grid().workspace & 0xffffffff; }},
    {"%clock", read_clock},
    {"%clock64", read_clock},
    {"%globaltimer", read_clock},
};

}  // namespace

std::optional<std::uint32_t> find_special_register(std::string_view name) {
  for (std::uint32_t mode = 0; mode < std::size(special_registers); ++mode) {
    if (special_registers[mode].name == name) return mode;
  }
  return std::nullopt;
}

void read_special_register(const Step& step) {
  const SpecialRegister& special = special_registers[step.instruction.mode];
  const Operand result = step.instruction.result;
  if (special.of_lane != nullptr) {
    for (const unsigned lane : Each(step.lanes)) step.frame.put(result, lane, special.of_lane(step, lane));
  } else if (step.lanes == all_lanes && result.lane_bytes == 4) {
    std::fill_n(step.frame.values<std::uint32_t>(result), warp_size, static_cast<std::uint32_t>(special.of_warp(step)));
  } else {
    const Value value = special.of_warp(step);
    for (const unsigned lane : Each(step.lanes)) step.frame.put(result, lane, value);
  }
  step.frame.mark(result, step.lanes);
}

}  // namespace shakedown::sim
