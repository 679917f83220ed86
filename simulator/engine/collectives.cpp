// Shuffles, votes, matches, reductions and __syncwarp. The lanes of one may come from different places in the code.
#include "engine/control.hpp"
#include "engine/handlers.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {
namespace {

class Exchange {
 public:
  explicit Exchange(Warp& warp) : warp_(warp) {}

  void add(const Step& step) {
    const Instruction& instruction = step.instruction;
    const auto* const members = step.frame.values<LaneMask>(instruction.sources[0]);
    for (const unsigned lane : Each(step.lanes)) {
      if (!has(members[lane], lane)) stop(step, lane, Stop::lane_not_in_mask);
      members_[lane] = members[lane] & warp_.live;
      values_[lane] = step.frame.get(instruction.sources[1], lane);
    }
    const Unset unset = step.frame.unset(instruction.sources[1]);
    unset_.lanes |= unset.lanes & step.lanes;
    if ((unset.lanes & step.lanes) != 0) unset_.origin = unset.origin;
    present_ |= step.lanes;
  }

  // The lanes whose members are all here, with the same mask.
  LaneMask complete() const {
    LaneMask complete = 0;
    for (LaneMask left = present_; left != 0;) {
      const LaneMask members = members_[first_lane(left)];
      LaneMask agreeing = 0;
      for (const unsigned lane : Each(left & members)) agreeing |= members_[lane] == members ? only(lane) : 0;
      if (agreeing == members) complete |= members;
      left &= ~agreeing;
    }
    return complete;
  }

  void synchronize(LaneMask lanes) const {
    for (; lanes != 0; lanes &= ~members_[first_lane(lanes)]) {
      announce(*warp_.block->grid, &Observer::lanes_synchronized, warp_, members_[first_lane(lanes)]);
    }
  }

  void deliver(const Step& step) const {
    const auto collective = static_cast<Collective>(step.instruction.mode);
    if (collective == Collective::synchronize) return;
    if (collective <= Collective::shuffle_index) {
      shuffle(step, collective);
    } else {
      summarize(step, collective);
    }
  }

 private:
  void shuffle(const Step& step, Collective direction) const {
    const Instruction& instruction = step.instruction;
    const auto* const distances = step.frame.values<std::uint32_t>(instruction.sources[2]);
    const auto* const limits = step.frame.values<std::uint32_t>(instruction.sources[3]);
    auto* const results = step.frame.values<std::uint32_t>(instruction.result);
    Unset unset{0, unset_.origin};
    LaneMask in_range = 0;
    for (const unsigned lane : Each(step.lanes)) {
      const unsigned distance = distances[lane] % warp_size, segment = limits[lane] >> 8 & 31;
      const auto first = static_cast<int>(lane & segment);
      const int limit = first | static_cast<int>(limits[lane] & 31 & ~segment);
      int source = first | static_cast<int>(distance & ~segment);
      if (direction == Collective::shuffle_up) source = static_cast<int>(lane) - static_cast<int>(distance);
      if (direction == Collective::shuffle_down) source = static_cast<int>(lane + distance);
      if (direction == Collective::shuffle_butterfly) source = static_cast<int>(lane ^ distance);
      if (direction == Collective::shuffle_up ? source >= limit : source <= limit) in_range |= only(lane);
      const unsigned from = has(in_range, lane) ? source : lane;

      const bool takes_part = has(members_[lane], from);
      results[lane] = takes_part ? static_cast<std::uint32_t>(values_[from]) : 0;
      if (!takes_part) {
        announce(step.grid(), &Observer::shuffled_from_absent, step, lane, from);
        unset.origin = instruction.number;
      }
      if (!takes_part || has(unset_.lanes, from)) unset.lanes |= only(lane);
    }
    step.frame.mark(instruction.result, step.lanes, unset);
    put_predicate(step, in_range);
  }

  void summarize(const Step& step, Collective collective) const {
    LaneMask all_equal = 0, unset = 0;
    for (LaneMask left = step.lanes; left != 0;) {
      const unsigned first = first_lane(left);
      const LaneMask members = members_[first];
      const LaneMask equal = lanes_with(values_[first], members), in_favour = ~lanes_with(0, members) & members;
      LaneMask alike = left & members;
      std::uint64_t result = in_favour;
      switch (collective) {
        case Collective::vote_all: result = in_favour == members ? 1 : 0; break;
        case Collective::vote_uniform: result = equal == members ? 1 : 0; break;
        case Collective::match_all: result = equal == members ? members : 0; break;
        case Collective::match_any:
          result = equal;
          alike &= equal;
          break;
        case Collective::reduce:
          result = values_[first];
          for (const unsigned lane : Each(members & ~only(first)))
            result = step.instruction.combine(result, values_[lane], 0);
          if ((unset_.lanes & members) != 0) unset |= members;
          break;
        default: break;
      }
      for (const unsigned lane : Each(alike)) step.frame.put(step.instruction.result, lane, result);
      if (equal == members) all_equal |= members;
      left &= ~alike;
    }
    step.frame.mark(step.instruction.result, step.lanes, {unset, unset_.origin});
    put_predicate(step, all_equal);
  }

  LaneMask lanes_with(std::uint64_t value, LaneMask among) const {
    LaneMask lanes = 0;
    for (const unsigned lane : Each(among)) lanes |= values_[lane] == value ? only(lane) : 0;
    return lanes;
  }

  // The p of "d|p".
  static void put_predicate(const Step& step, LaneMask value) {
    for (const Operand output : step.instruction.outputs) {
      step.frame.predicate(output) = blend(step.frame.predicate(output), value, step.lanes);
      step.frame.mark(output, step.lanes);
    }
  }

  Warp& warp_;
  LaneMask present_ = 0;
  PerLane<LaneMask> members_;
  PerLane<std::uint64_t> values_;
  Unset unset_;
};

Step step_of(Warp& warp, const Path& path, LaneMask lanes) { return {warp, *path.frame, *path.next, lanes}; }

void complete_those_like(Warp& warp, const Instruction& model) {
  const auto is_alike = [&](const Path& path) {
    return path.state == Path::at_collective && path.next->opcode == model.opcode;
  };
  Exchange exchange(warp);
  for (const Path& path : warp.paths) {
    if (is_alike(path)) exchange.add(step_of(warp, path, path.lanes));
  }
  const LaneMask complete = exchange.complete();
  if (static_cast<Collective>(model.mode) == Collective::synchronize) exchange.synchronize(complete);
  for (std::size_t i = warp.paths.size(); i-- > 0;) {
    const Path path = warp.paths[i];
    const LaneMask done = path.lanes & complete;
    if (done == 0) continue;
    exchange.deliver(step_of(warp, path, done));
    warp.paths[i] = {path.next + 1, path.frame, done};
    if (done != path.lanes) warp.paths.push_back({path.next, path.frame, path.lanes & ~done, Path::at_collective});
  }
}

}  // namespace

bool run_collective_at_once(const Step& step) {
  Exchange exchange(step.warp);
  exchange.add(step);
  if (exchange.complete() != step.lanes) return false;
  if (static_cast<Collective>(step.instruction.mode) == Collective::synchronize) exchange.synchronize(step.lanes);
  exchange.deliver(step);
  return true;
}

void complete_collectives(Warp& warp) {
  // NOLINTNEXTLINE(modernize-loop-convert): the paths grow in number
  for (std::size_t i = 0; i < warp.paths.size(); ++i) {
    const Path path = warp.paths[i];
    if (path.state == Path::at_collective && path.next->flow == Flow::collective) complete_those_like(warp, *path.next);
  }
}

}  // namespace shakedown::sim
