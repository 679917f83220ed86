// A group of any lanes of one warp, and the partitions that make such groups.
#pragma once

#include "block_and_grid.h"

namespace cooperative_groups {
namespace detail {

template <class T>
struct Words {
  unsigned words[(sizeof(T) + 3) / 4];
};

// Gives the `value` of the lane `from`, whatever its type.
template <class T>
SHAKEDOWN_DEVICE T read_lane(unsigned mask, T value, unsigned from) {
  if constexpr (sizeof(T) == 4) {
    return __builtin_bit_cast(T, __shfl_sync(mask, __builtin_bit_cast(unsigned, value), from));
  } else if constexpr (sizeof(T) == 8) {
    return __builtin_bit_cast(T, __shfl_sync(mask, __builtin_bit_cast(unsigned long long, value), from));
  } else {
    Words<T> pieces{};
    __builtin_memcpy(&pieces, &value, sizeof(T));
    for (unsigned& word : pieces.words) word = __shfl_sync(mask, word, from);
    __builtin_memcpy(&value, &pieces, sizeof(T));
    return value;
  }
}

SHAKEDOWN_DEVICE unsigned lanes_below(unsigned lane) { return (1U << lane) - 1; }

// The lanes of `mask`, less the first `count`.
SHAKEDOWN_DEVICE unsigned drop_lanes(unsigned mask, unsigned count) {
  for (; count > 0; --count) mask &= mask - 1;
  return mask;
}

}  // namespace detail

class coalesced_group : public thread_group {
 public:
  SHAKEDOWN_DEVICE explicit coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
      : thread_group(Kind::lanes, __builtin_popcount(mask),
                     __builtin_popcount(mask & detail::lanes_below(__shakedown::lane())), mask),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}

  SHAKEDOWN_DEVICE void sync() const { __syncwarp(mask_); }
  SHAKEDOWN_DEVICE unsigned size() const { return size_; }
  SHAKEDOWN_DEVICE unsigned num_threads() const { return size_; }
  SHAKEDOWN_DEVICE unsigned thread_rank() const { return rank_; }
  SHAKEDOWN_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
  SHAKEDOWN_DEVICE unsigned meta_group_size() const { return meta_size_; }

  template <class T>
  SHAKEDOWN_DEVICE T shfl(T value, unsigned rank) const {
    return detail::read_lane(mask_, value, __builtin_ctz(detail::drop_lanes(mask_, rank % size())));
  }
  template <class T>
  SHAKEDOWN_DEVICE T shfl_up(T value, unsigned delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class T>
  SHAKEDOWN_DEVICE T shfl_down(T value, unsigned delta) const {
    return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }

  SHAKEDOWN_DEVICE int any(int predicate) const { return __any_sync(mask_, predicate); }
  SHAKEDOWN_DEVICE int all(int predicate) const { return __all_sync(mask_, predicate); }
  SHAKEDOWN_DEVICE unsigned ballot(int predicate) const { return ranks_of(__ballot_sync(mask_, predicate)); }

  template <class T>
  SHAKEDOWN_DEVICE unsigned match_any(T value) const {
    return ranks_of(__match_any_sync(mask_, value));
  }
  template <class T>
  SHAKEDOWN_DEVICE unsigned match_all(T value, int& all_equal) const {
    return ranks_of(__match_all_sync(mask_, value, &all_equal));
  }

  // The tile of `threads` threads of `parent` that holds this thread.
  static SHAKEDOWN_DEVICE coalesced_group tile_of(const thread_group& parent, unsigned threads) {
    __shakedown::require(threads - 1 < 32 && (threads & (threads - 1)) == 0,
                         "the size of a tile that is chosen at run time must be a power of two, up to 32");
    const unsigned tile = parent.rank_ / threads;
    const unsigned left = parent.size_ - tile * threads;
    const unsigned from_first = detail::drop_lanes(parent.mask_, tile * threads % 32);
    const unsigned mask = from_first & ~detail::drop_lanes(from_first, left < threads ? left : threads);
    return coalesced_group(mask, tile, (parent.size_ + threads - 1) / threads);
  }

  // The threads of `parent` that have this thread's label. The parts are numbered in the order of their first lanes.
  template <class Label>
  static SHAKEDOWN_DEVICE coalesced_group part_of(const thread_group& parent, Label label) {
    const unsigned mask = __match_any_sync(parent.mask_, label);
    const unsigned first = __builtin_ctz(mask);
    const unsigned firsts = __ballot_sync(parent.mask_, __shakedown::lane() == first);
    return coalesced_group(mask, __builtin_popcount(firsts & detail::lanes_below(first)), __builtin_popcount(firsts));
  }

  static SHAKEDOWN_DEVICE coalesced_group half_of(const thread_group& parent, bool predicate) {
    const unsigned agreeing = __ballot_sync(parent.mask_, predicate);
    return coalesced_group(predicate ? agreeing : parent.mask_ & ~agreeing, predicate, 2);
  }

 private:
  // Turns a mask of lanes into a mask of ranks in this group.
  SHAKEDOWN_DEVICE unsigned ranks_of(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rank = 0, left = mask_; left != 0; ++rank, left &= left - 1) {
      ranks |= (lanes >> __builtin_ctz(left) & 1) << rank;
    }
    return ranks;
  }

  unsigned meta_rank_, meta_size_;
};

SHAKEDOWN_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

SHAKEDOWN_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned threads) {
  return coalesced_group::tile_of(parent, threads);
}

SHAKEDOWN_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned threads) {
  return coalesced_group::tile_of(parent, threads);
}

template <class Label>
SHAKEDOWN_DEVICE coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return coalesced_group::part_of(parent, (unsigned long long)label);  // a label is an integer or a pointer
}

SHAKEDOWN_DEVICE coalesced_group binary_partition(const coalesced_group& parent, bool predicate) {
  return coalesced_group::half_of(parent, predicate);
}

}  // namespace cooperative_groups
