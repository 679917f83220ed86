#include <type_traits>

#include "engine/handlers.hpp"
#include "engine/regions.hpp"

namespace shakedown::sim {
namespace {

template <class T>
T read_as(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Returns the lanes that read nothing but unset bytes. A value with a few such bytes may be a struct with its padding.
template <class Stored, class Held>
LaneMask load_as(const Access& access, std::size_t start, Held* __restrict held) {
  const std::byte* const data = access.region.data + start;
  const std::size_t stride = access.region.lane_stride;
  // With no record of what is set, the data stands in for one, and the answer is dropped.
  const void* const record = access.region.set != nullptr ? access.region.set + start : static_cast<const void*>(data);
  const std::uint64_t* const offsets = access.offsets.data();
  LaneMask unset = 0;
  for (const unsigned lane : Each(access.lanes)) {
    const std::size_t at = offsets[lane] + lane * stride;
    held[lane] = static_cast<Held>(read_as<Stored>(data + at));  // NOLINT(bugprone-signed-char-misuse): it extends
    if (__builtin_expect(read_as<Stored>(static_cast<const std::byte*>(record) + at) == 0, 0)) unset |= only(lane);
  }
  return access.region.set != nullptr ? unset : 0;
}

template <class Held>
LaneMask load_element(const Access& access, std::size_t start, Held* held) {
  const MemoryMode& mode = access.step.instruction.memory;
  switch (mode.sign_extends ? -mode.element_bytes : mode.element_bytes) {
    case 1: return load_as<std::uint8_t>(access, start, held);
    case -1: return load_as<std::int8_t>(access, start, held);
    case 2: return load_as<std::uint16_t>(access, start, held);
    case -2: return load_as<std::int16_t>(access, start, held);
    case 4: return load_as<std::uint32_t>(access, start, held);
    case -4: return load_as<std::int32_t>(access, start, held);
    default: return load_as<std::uint64_t>(access, start, held);
  }
}

// Puts one element of each lane's bytes into `values`.
template <class Stored>
void gather_element(const Frame& frame, Operand input, std::byte* values, unsigned stride) {
  for (std::size_t lane = 0; lane < warp_size; ++lane) {
    const auto value = static_cast<Stored>(input.lane_bytes == 8 ? frame.values<std::uint64_t>(input)[lane]
                                                                 : frame.values<std::uint32_t>(input)[lane]);
    std::memcpy(values + lane * stride, &value, sizeof value);
  }
}

void gather_values(const Step& step, std::byte* values, unsigned bytes) {
  const unsigned element_bytes = step.instruction.memory.element_bytes;
  for (const Operand input : step.instruction.inputs) {
    switch (element_bytes) {
      case 1: gather_element<std::uint8_t>(step.frame, input, values, bytes); break;
      case 2: gather_element<std::uint16_t>(step.frame, input, values, bytes); break;
      case 4: gather_element<std::uint32_t>(step.frame, input, values, bytes); break;
      default: gather_element<std::uint64_t>(step.frame, input, values, bytes);
    }
    values += element_bytes;
  }
}

template <std::size_t bytes>
void scatter(const Access& access) {
  const Region region = access.region;
  const std::byte* const values = access.values;
  for (const unsigned lane : Each(access.lanes)) {
    const std::size_t at = access.offsets[lane] + lane * region.lane_stride;
    std::memcpy(region.data + at, values + lane * bytes, bytes);
    if (region.set != nullptr) std::memset(region.set + at, 1, bytes);
  }
}

// An unset value may pass through a kernel's own memory, and stays unset there. Storing it as a result is a use.
void store_unset_state(const Access& access) {
  const Step& step = access.step;
  const std::size_t element_bytes = step.instruction.memory.element_bytes;
  LaneMask wholly_unset = access.lanes;
  std::size_t start = 0;
  for (const Operand input : step.instruction.inputs) {
    const LaneMask unset = step.frame.unset(input).lanes & access.lanes;
    wholly_unset &= unset;
    for (const unsigned lane : Each(access.region.set != nullptr ? unset : 0)) {
      std::memset(access.region.set + position(access, lane) + start, 0, element_bytes);
    }
    start += element_bytes;
  }
  if (access.region.space == Space::global) {
    require_set({step.warp, step.frame, step.instruction, wholly_unset}, step.instruction.inputs[0], Use::store);
  }
}

}  // namespace

void load(const Step& step) {
  const Instruction& instruction = step.instruction;
  const unsigned element_bytes = instruction.memory.element_bytes;
  const auto bytes = static_cast<unsigned>(element_bytes * instruction.outputs.size());
  for (Accesses accesses(step, instruction.address, instruction.memory.space, AccessKind::read, bytes);
       accesses.next();) {
    const Access access = accesses.access();
    announce_access(access);
    if (instruction.memory.is_strong) note_poll(access);
    std::size_t start = 0;
    for (const Operand output : instruction.outputs) {
      const LaneMask unset = output.lane_bytes == 8
                                 ? load_element(access, start, step.frame.values<std::uint64_t>(output))
                                 : load_element(access, start, step.frame.values<std::uint32_t>(output));
      step.frame.mark(output, access.lanes, {unset, instruction.number});
      if (unset != 0) announce(step.grid(), &Observer::loaded_unset, access, first_lane(unset));
      start += element_bytes;
    }
  }
}

void store(const Step& step) {
  const Instruction& instruction = step.instruction;
  const auto bytes = static_cast<unsigned>(instruction.memory.element_bytes * instruction.inputs.size());
  alignas(32) std::byte gathered[warp_size * 16];
  const bool is_whole_register = bytes == instruction.inputs[0].lane_bytes && instruction.inputs.size() == 1;
  if (!is_whole_register) gather_values(step, gathered, bytes);
  const std::byte* const values = is_whole_register ? step.frame.at(instruction.inputs[0]) : gathered;

  for (Accesses accesses(step, instruction.address, instruction.memory.space, AccessKind::write, bytes);
       accesses.next();) {
    const Access access = accesses.access(values);
    announce_access(access);
    switch (bytes) {
      case 1: scatter<1>(access); break;
      case 2: scatter<2>(access); break;
      case 4: scatter<4>(access); break;
      case 8: scatter<8>(access); break;
      default: scatter<16>(access);
    }
    store_unset_state(access);
  }
}

void fence(const Step& step) { announce(step.grid(), &Observer::fenced, step, step.instruction.memory.scope); }

}  // namespace shakedown::sim
