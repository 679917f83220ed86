#include "checks/thread_order.hpp"

#include <algorithm>

namespace shakedown::sim {
namespace {

using Acquired = ThreadOrder::Acquired;
using Fence = ThreadOrder::Fence;
using Knowledge = ThreadOrder::Knowledge;

void raise_each(PerLane<Time>& times, const PerLane<Time>& others) {
  for (unsigned i = 0; i < warp_size; ++i) times[i] = std::max(times[i], others[i]);
}

void learn(Knowledge& knowledge, const Acquired& news) {
  const auto is_same_flag = [&](const Acquired& known) { return known.flag == news.flag; };
  if (knowledge) {
    const auto known = std::find_if(knowledge->begin(), knowledge->end(), is_same_flag);
    if (known != knowledge->end() && known->releases >= news.releases) return;
  }
  std::vector<Acquired> all = knowledge ? *knowledge : std::vector<Acquired>();
  all.erase(std::remove_if(all.begin(), all.end(), is_same_flag), all.end());
  all.push_back(news);
  knowledge = std::make_shared<const std::vector<Acquired>>(std::move(all));
}

void learn(Knowledge& knowledge, const Knowledge& news) {
  if (!knowledge) knowledge = news;
  if (!news || news == knowledge) return;
  for (const Acquired& acquired : *news) learn(knowledge, acquired);
}

bool is_visible(const Fence& fence, const Acquired& acquired) {
  return fence.scope != Scope::block || fence.block == acquired.block;
}

bool covers(const Acquired& acquired, const Stamp& stamp) {
  const auto of_block = acquired.flag->by_block.find(stamp.block);
  if (of_block == acquired.flag->by_block.end()) return false;
  const unsigned warp = stamp.thread() / warp_size, lane = stamp.thread() % warp_size;
  return std::any_of(of_block->second.rbegin(), of_block->second.rend(), [&](std::size_t index) {
    const Fence& fence = *acquired.flag->releases[index];
    if (index >= acquired.releases || !is_visible(fence, acquired)) return false;
    return stamp.time < fence.warps_until[warp] || (warp == fence.warp && stamp.time < fence.lanes_until[lane]);
  });
}

void publish(ThreadOrder::Flag& flag, const std::shared_ptr<const Fence>& fence) {
  std::vector<std::size_t>& of_block = flag.by_block[fence->block];
  const auto recent = static_cast<std::ptrdiff_t>(std::min<std::size_t>(of_block.size(), std::size_t{2} * warp_size));
  if (std::any_of(of_block.end() - recent, of_block.end(),
                  [&](std::size_t index) { return flag.releases[index] == fence; }))
    return;
  of_block.push_back(flag.releases.size());
  flag.releases.push_back(fence);
}

}  // namespace

void ThreadOrder::start_block(const Block& block, std::uint32_t serial) {
  if (seats_.size() <= block.seat) seats_.resize(block.seat + 1);
  BlockState& state = seats_[block.seat];
  state.serial = serial;
  state.now = state.barrier_time = 0;
  state.warps.assign(block.warps.size(), {});
  state.fences_before_barrier.clear();
}

void ThreadOrder::pass_barrier(const Block& block, const Barrier& barrier, LaneMask waiting_warps) {
  BlockState& state = state_of(block);
  ++state.now;
  const bool is_whole_block = (block.live_warps & ~waiting_warps) == 0;
  const LaneMask givers =
      is_whole_block ? first_lanes(static_cast<unsigned>(block.warps.size())) : barrier.arrived_warps;
  Knowledge knowledge;
  state.fences_before_barrier.clear();
  for (const unsigned warp : Each(givers)) {
    const WarpState& giver = state.warps[warp];
    learn(knowledge, giver.knowledge);
    state.fences_before_barrier.insert(state.fences_before_barrier.end(), giver.fences.begin(), giver.fences.end());
  }
  for (const unsigned warp : Each(knowledge ? waiting_warps : 0)) state.warps[warp].knowledge = knowledge;
  if (is_whole_block) {
    state.barrier_time = state.now;
    return;
  }
  PerLane<Time> until{};
  for (const unsigned warp : Each(givers)) raise_each(until, state.warps[warp].warps_until);
  for (const unsigned warp : Each(givers)) until[warp] = state.now;
  for (const unsigned warp : Each(waiting_warps)) state.warps[warp].warps_until = until;
}

void ThreadOrder::synchronize(const Warp& warp, LaneMask lanes) {
  BlockState& block = state_of(*warp.block);
  WarpState& state = block.warps[warp.number];
  ++block.now;
  if (lanes == warp.live) {
    state.whole_warp_until = block.now;
    return;
  }
  state.lanes_until.resize(warp_size);
  PerLane<Time> until{};
  for (const unsigned lane : Each(lanes)) raise_each(until, state.lanes_until[lane]);
  for (const unsigned lane : Each(lanes)) until[lane] = block.now;
  for (const unsigned lane : Each(lanes)) state.lanes_until[lane] = until;
}

void ThreadOrder::fence(const Warp& warp, LaneMask lanes, Scope scope) {
  BlockState& block = state_of(*warp.block);
  WarpState& state = block.warps[warp.number];
  Fence fence{block.serial, warp.number, lanes, ++block.now, scope, {}, {}, state.knowledge};
  fence.warps_until.fill(block.barrier_time);
  raise_each(fence.warps_until, state.warps_until);
  fence.lanes_until.fill(state.whole_warp_until);
  for (const unsigned lane : Each(state.lanes_until.empty() ? 0 : lanes))
    raise_each(fence.lanes_until, state.lanes_until[lane]);
  for (const unsigned lane : Each(lanes)) fence.lanes_until[lane] = fence.time;

  const auto is_outdated = [&](const std::shared_ptr<const Fence>& old) {
    return (old->lanes & ~lanes) == 0 && old->scope <= scope;
  };
  state.fences.erase(std::remove_if(state.fences.begin(), state.fences.end(), is_outdated), state.fences.end());
  state.fences.push_back(std::make_shared<const Fence>(std::move(fence)));
}

std::pair<std::uint32_t, Address> ThreadOrder::flag_key(const Access& access, unsigned lane) {
  const std::uint32_t owner = access.region.space == Space::shared ? state_of(*access.step.warp.block).serial : 0;
  return {owner, access.region.base + access.offsets[lane]};
}

void ThreadOrder::acquire(const Access& access) {
  if (flags_.empty()) return;
  BlockState& block = state_of(*access.step.warp.block);
  for (const unsigned lane : Each(access.lanes)) {
    const auto found = flags_.find(flag_key(access, lane));
    if (found == flags_.end()) continue;
    learn(block.warps[access.step.warp.number].knowledge,
          {&found->second, found->second.releases.size(), block.serial});
  }
}

void ThreadOrder::release(const Access& access) {
  const Warp& warp = access.step.warp;
  const MemoryMode& mode = access.step.instruction.memory;
  if (mode.releases) fence(warp, access.lanes, mode.scope);
  const BlockState& block = state_of(*warp.block);
  const Fences& own = block.warps[warp.number].fences;
  if (own.empty() && block.fences_before_barrier.empty()) return;
  for (const unsigned lane : Each(access.lanes)) {
    Flag& flag = flags_[flag_key(access, lane)];
    for (const std::shared_ptr<const Fence>& fence : block.fences_before_barrier) publish(flag, fence);
    for (const std::shared_ptr<const Fence>& fence : own) {
      const Stamp stamp{block.serial, fence->time, warp.number * warp_size + first_lane(fence->lanes)};
      if (has(fence->lanes, lane) || is_synchronized(block, warp.number * warp_size + lane, stamp))
        publish(flag, fence);
    }
  }
}

bool ThreadOrder::is_synchronized(const BlockState& block, unsigned thread, const Stamp& stamp) {
  const WarpState& warp = block.warps[thread / warp_size];
  const unsigned other_warp = stamp.thread() / warp_size;
  if (stamp.time < block.barrier_time || stamp.time < warp.warps_until[other_warp]) return true;
  if (other_warp != thread / warp_size) return false;
  return stamp.time < warp.whole_warp_until ||
         (!warp.lanes_until.empty() && stamp.time < warp.lanes_until[thread % warp_size][stamp.thread() % warp_size]);
}

// A thread also hands over what it has itself acquired, so this follows the chain of flags back.
bool ThreadOrder::is_handed_over(const WarpState& warp, const Stamp& stamp) {
  if (!warp.knowledge) return false;
  const auto covers_stamp = [&](const Acquired& acquired) { return covers(acquired, stamp); };
  if (std::any_of(warp.knowledge->rbegin(), warp.knowledge->rend(), covers_stamp)) return true;
  std::unordered_map<const Flag*, std::size_t> followed;
  for (std::vector<Acquired> unseen = *warp.knowledge; !unseen.empty();) {
    const Acquired acquired = unseen.back();
    unseen.pop_back();
    if (covers_stamp(acquired)) return true;
    for (std::size_t& next = followed[acquired.flag]; next < acquired.releases; ++next) {
      const Fence& fence = *acquired.flag->releases[next];
      if (fence.knowledge && is_visible(fence, acquired))
        unseen.insert(unseen.end(), fence.knowledge->begin(), fence.knowledge->end());
    }
  }
  return false;
}

}  // namespace shakedown::sim
