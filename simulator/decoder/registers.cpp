// Gives each register its place in a frame. The compiler makes a new register for nearly every value, and most live
// within one basic block. Those share places, so that a warp's registers stay in the CPU's cache.
#include <algorithm>

#include "decoder/decode.hpp"

namespace shakedown::sim {
namespace {

struct Lifetime {
  bool is_used = false, is_lasting = false;
  std::size_t block = 0, last_use = 0;
  std::uint32_t offset = 0;  // 0 until it has a place
};

// Visits what the instruction reads, and then what it writes.
template <class Visit>
void for_each_register(Instruction& instruction, Visit visit) {
  const auto offer = [&](Operand& operand, bool is_written) {
    if (!operand.is_constant) visit(operand, is_written);
  };
  for (Operand* const operand : {&instruction.guard, &instruction.address.base, &instruction.source_address.base}) {
    offer(*operand, false);
  }
  for (Operand& operand : instruction.sources) offer(operand, false);
  for (Operand& operand : instruction.inputs) offer(operand, false);
  offer(instruction.result, true);
  for (Operand& operand : instruction.outputs) offer(operand, true);
}

std::vector<Lifetime> find_lifetimes(std::vector<Instruction>& code, std::size_t registers) {
  std::vector<Lifetime> lifetimes(registers);
  const std::vector<std::uint32_t> starts = block_starts(code);
  std::size_t block = 0;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (i == starts[block + 1]) ++block;
    for_each_register(code[i], [&](const Operand& operand, bool is_written) {
      Lifetime& life = lifetimes[operand.offset];
      life.is_lasting |= life.is_used ? life.block != block : !is_written || code[i].is_guarded;
      life.is_used = true;
      life.block = block;
      life.last_use = i;
    });
  }
  return lifetimes;
}

}  // namespace

void allocate_registers(Function& function, std::size_t registers) {
  std::vector<Lifetime> lifetimes = find_lifetimes(function.code, registers);
  std::array<std::vector<std::uint32_t>, 9> free_places;  // by the bytes of a lane
  std::vector<Operand> ending;
  for (std::size_t i = 0; i < function.code.size(); ++i) {
    for_each_register(function.code[i], [&](Operand& operand, bool /*is_written*/) {
      Lifetime& life = lifetimes[operand.offset];
      std::vector<std::uint32_t>& places = free_places[operand.lane_bytes];
      if (life.offset == 0 && !life.is_lasting && !places.empty()) {
        life.offset = places.back();
        places.pop_back();
      } else if (life.offset == 0) {
        life.offset = static_cast<std::uint32_t>(function.register_bytes + sizeof(RegisterChunk));
        function.register_bytes =
            life.offset + std::max<std::size_t>(std::size_t{operand.lane_bytes} * warp_size, sizeof(RegisterChunk));
        if (life.is_lasting) function.lasting_registers.push_back({life.offset, false, operand.lane_bytes});
      }
      operand.offset = life.offset;
      if (!life.is_lasting && life.last_use == i) {
        ending.push_back(operand);
        life.last_use = function.code.size();  // It may be named twice here.
      }
    });
    for (const Operand operand : ending) free_places[operand.lane_bytes].push_back(operand.offset);
    ending.clear();
  }
}

}  // namespace shakedown::sim
