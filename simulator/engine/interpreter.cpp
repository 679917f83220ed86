// Runs one warp. Where its lanes have gone different ways, the path that is furthest behind runs first, and so they
// meet again. A path that spins steps aside, so that a lane can wait for another lane of its own warp.
#include <algorithm>

#include "engine/control.hpp"
#include "engine/observer.hpp"

namespace shakedown::sim {
namespace {

constexpr unsigned loops_per_turn = 4096;
constexpr unsigned polls_per_turn = 8;
constexpr unsigned turns_before_resting = 16;

[[gnu::noinline]] Unset inherited(const Frame& frame, const Instruction& instruction) {
  const std::array<Operand, 4>& sources = instruction.sources;
  Unset result;
  for (const Operand source : sources) {
    if (frame.unset(source).lanes != 0) result = {result.lanes | frame.unset(source).lanes, frame.unset(source).origin};
  }
  const LaneMask a = frame.unset(sources[0]).lanes, b = frame.unset(sources[1]).lanes;
  const auto settles = [&](LaneMask flip) {
    return ((frame.predicate(sources[0]) ^ flip) & ~a) | ((frame.predicate(sources[1]) ^ flip) & ~b);
  };
  switch (instruction.inherit) {
    case Inherit::from_any: break;
    case Inherit::from_all: result.lanes = a & b; break;
    case Inherit::from_selected:
      result.lanes = blend(b, a, frame.predicate(sources[2])) | frame.unset(sources[2]).lanes;
      break;
    case Inherit::unless_false: result.lanes &= ~settles(all_lanes); break;
    case Inherit::unless_true: result.lanes &= ~settles(0); break;
  }
  return result;
}

template <class T>
void blend_lanes(T* __restrict into, const T* __restrict values, LaneMask lanes) {
  static constexpr PerLane<LaneMask> bits = [] {
    PerLane<LaneMask> each{};
    for (unsigned lane = 0; lane < warp_size; ++lane) each[lane] = LaneMask{1} << lane;
    return each;
  }();
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const T keep = static_cast<T>(-static_cast<std::int32_t>((lanes & bits[lane]) == 0));
    into[lane] = (into[lane] & keep) | (values[lane] & ~keep);
  }
}

[[gnu::noinline]] void write_some_lanes(const Frame& frame, Operand result, const std::uint64_t* values,
                                        LaneMask lanes) {
  const auto* const words = reinterpret_cast<const std::uint32_t*>(values);
  if (result.lane_bytes == 0) frame.predicate(result) = blend(frame.predicate(result), words[0], lanes);
  if (result.lane_bytes == 4) blend_lanes(frame.values<std::uint32_t>(result), words, lanes);
  if (result.lane_bytes == 8) blend_lanes(frame.values<std::uint64_t>(result), values, lanes);
}

[[gnu::always_inline]] inline void run_scalar(const Frame& frame, const Instruction& instruction, LaneMask lanes) {
  std::byte* const result = frame.banks[0] + instruction.result.offset;
  const std::byte *a = frame.at(instruction.sources[0]), *b = frame.at(instruction.sources[1]);
  const std::byte *c = frame.at(instruction.sources[2]), *d = frame.at(instruction.sources[3]);
  const auto unset_of = [](const std::byte* values) { return reinterpret_cast<const Unset*>(values)[-1].lanes; };
  if (__builtin_expect(((unset_of(a) | unset_of(b) | unset_of(c) | unset_of(d)) & lanes) != 0, 0)) {
    frame.mark(instruction.result, lanes, inherited(frame, instruction));
  } else {
    reinterpret_cast<Unset*>(result)[-1].lanes &= ~lanes;
  }
  if (__builtin_expect(lanes == frame.inside, 1)) {
    instruction.function(result, a, b, c, d, {lanes, instruction.mode});
  } else {
    alignas(32) std::uint64_t values[warp_size];
    instruction.function(values, a, b, c, d, {lanes, instruction.mode});
    write_some_lanes(frame, instruction.result, values, lanes);
  }
}

class Turn {
 public:
  explicit Turn(Warp& warp) : warp_(warp), grid_(*warp.block->grid) {}

  void run() {
    while (loops_left_ > 0 && choose_path()) {
      if (grid_.announces_instructions) {
        run_path<true>();
      } else {
        run_path<false>();
      }
    }
    if (std::any_of(warp_.paths.begin(), warp_.paths.end(), [](const Path& path) { return path.state == Path::ready; }))
      return;
    for (Path& path : warp_.paths) {
      if (path.state == Path::resting) path.state = Path::ready;
    }
  }

 private:
  static bool is_behind(const Path& a, const Path& b) {
    return a.frame == b.frame ? a.next < b.next : a.frame->depth > b.frame->depth;
  }

  // Takes the next path out of the warp's list, with all others at the same place.
  bool choose_path() {
    std::vector<Path>& paths = warp_.paths;
    const Path* best = nullptr;
    for (const Path& path : paths) {
      if (path.state == Path::ready && (best == nullptr || is_behind(path, *best))) best = &path;
    }
    if (best == nullptr) return false;
    path_ = *best;
    const std::vector<Instruction>& code = path_.frame->function->code;
    meeting_ = code.data() + code.size();
    std::size_t kept = 0;
    for (const Path& path : paths) {
      const bool is_here = path.frame == path_.frame && path.next == path_.next;
      if (is_here && path.state != Path::at_barrier) {
        path_.lanes |= path.lanes;
        continue;
      }
      if (path.frame == path_.frame && path.state == Path::ready) meeting_ = std::min(meeting_, path.next);
      paths[kept++] = path;
    }
    paths.resize(kept);
    return true;
  }

  template <bool announces>
  void run_path() {
    Frame& frame = *path_.frame;
    const Instruction* next = path_.next;
    const LaneMask lanes = path_.lanes;
    while (next < meeting_) {
      const Instruction& instruction = *next++;
      if (announces) announce(grid_, &Observer::executed, Step{warp_, frame, instruction, lanes});
      const LaneMask chosen = instruction.is_guarded ? pass_guard(instruction) : lanes;
      if (chosen == 0) continue;
      if (__builtin_expect(instruction.flow == Flow::scalar, 1)) {
        run_scalar(frame, instruction, chosen);
      } else if (instruction.flow == Flow::branch) {
        next = branch(instruction, chosen);
        if (next == nullptr) return;
      } else if (!run_other({warp_, frame, instruction, chosen})) {
        return;
      }
    }
    warp_.paths.push_back({next, &frame, lanes});
  }

  LaneMask pass_guard(const Instruction& instruction) const {
    require_set({warp_, *path_.frame, instruction, path_.lanes}, instruction.guard, Use::condition);
    return (path_.frame->predicate(instruction.guard) ^ instruction.guard_flip) & path_.lanes;
  }

  void leave_behind(const Instruction& instruction, LaneMask chosen) {
    if (chosen != path_.lanes) warp_.paths.push_back({&instruction + 1, path_.frame, path_.lanes & ~chosen});
  }

  // Gives the next instruction, or null if the path has been put back.
  const Instruction* branch(const Instruction& instruction, LaneMask chosen) {
    const Instruction* const target = path_.frame->function->code.data() + instruction.target;
    Path::State state = Path::ready;
    bool goes_on = chosen == path_.lanes;
    if (target <= &instruction) {
      grid_.steps += &instruction - target + 1;
      const bool turn_is_over = --loops_left_ == 0;
      if (warp_.polls >= polls_per_turn || (turn_is_over && ++warp_.full_turns % turns_before_resting == 0)) {
        warp_.polls = 0;
        state = Path::resting;
      }
      goes_on = goes_on && !turn_is_over && state == Path::ready;
    }
    if (goes_on) return target;
    leave_behind(instruction, chosen);
    warp_.paths.push_back({target, path_.frame, chosen, state});
    return nullptr;
  }

  // Returns whether the path goes straight on.
  [[gnu::noinline]] bool run_other(const Step& step) {
    const Instruction& instruction = step.instruction;
    if (instruction.flow == Flow::plain || (instruction.flow == Flow::whole_warp && step.lanes == all_lanes)) {
      instruction.handler(step);
      return true;
    }
    if (instruction.flow == Flow::collective && run_collective_at_once(step)) return true;

    leave_behind(instruction, step.lanes);
    switch (instruction.flow) {
      case Flow::indexed_branch: branch_by_index(step); break;
      case Flow::call: call(step); break;
      case Flow::leave: leave(step); break;
      case Flow::exit: exit_threads(step); break;
      case Flow::barrier: arrive_at_barrier(step); break;
      default:
        warp_.paths.push_back({&instruction, &step.frame, step.lanes, Path::at_collective});
        complete_collectives(warp_);
    }
    return false;
  }

  void branch_by_index(const Step& step) {
    const Instruction& instruction = step.instruction;
    require_set(step, instruction.sources[0], Use::condition);
    for (const unsigned lane : Each(step.lanes)) {
      const std::uint64_t index = step.frame.get(instruction.sources[0], lane);
      if (index >= instruction.targets.size()) stop(step, lane, Stop::trap);
      warp_.paths.push_back({&step.frame.function->code[instruction.targets[index]], &step.frame, only(lane)});
    }
  }

  Warp& warp_;
  Grid& grid_;
  Path path_;
  const Instruction* meeting_ = nullptr;  // where the nearest other path of the same call waits
  unsigned loops_left_ = loops_per_turn;
};

}  // namespace

void run_turn(Warp& warp) { Turn(warp).run(); }

}  // namespace shakedown::sim
