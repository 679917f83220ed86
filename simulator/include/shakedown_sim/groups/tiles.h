// Tiles whose size is known at compile time.
#pragma once

#include "coalesced_group.h"

namespace cooperative_groups {
namespace detail {

// A tile within one warp.
template <unsigned threads>
class LaneTile : public thread_group {
 public:
  SHAKEDOWN_DEVICE LaneTile() : thread_group(Kind::lanes, threads, rank(), mask()) {}

  SHAKEDOWN_DEVICE void sync() const { __syncwarp(mask_); }

  template <class T>
  SHAKEDOWN_DEVICE T shfl(T value, unsigned from) const {
    return read_lane(mask_, value, first_lane() + from % threads);
  }
  template <class T>
  SHAKEDOWN_DEVICE T shfl_up(T value, unsigned delta) const {
    return shfl(value, delta <= rank() ? rank() - delta : rank());
  }
  template <class T>
  SHAKEDOWN_DEVICE T shfl_down(T value, unsigned delta) const {
    return shfl(value, delta < threads - rank() ? rank() + delta : rank());
  }
  template <class T>
  SHAKEDOWN_DEVICE T shfl_xor(T value, unsigned bits) const {
    return shfl(value, (rank() ^ bits) < threads ? rank() ^ bits : rank());
  }

  SHAKEDOWN_DEVICE int any(int predicate) const { return __any_sync(mask_, predicate); }
  SHAKEDOWN_DEVICE int all(int predicate) const { return __all_sync(mask_, predicate); }
  SHAKEDOWN_DEVICE unsigned ballot(int predicate) const { return __ballot_sync(mask_, predicate) >> first_lane(); }

  template <class T>
  SHAKEDOWN_DEVICE unsigned match_any(T value) const {
    return __match_any_sync(mask_, value) >> first_lane();
  }
  template <class T>
  SHAKEDOWN_DEVICE unsigned match_all(T value, int& all_equal) const {
    return __match_all_sync(mask_, value, &all_equal) >> first_lane();
  }

 private:
  static SHAKEDOWN_DEVICE unsigned rank() { return __shakedown::lane() % threads; }
  static SHAKEDOWN_DEVICE unsigned first_lane() { return __shakedown::lane() - rank(); }
  static SHAKEDOWN_DEVICE unsigned mask() { return ~0U >> (32 - threads) << first_lane(); }
};

// A tile of several warps. They pass values through a slot each in shared memory.
template <unsigned threads>
class WarpTile : public thread_group {
 public:
  SHAKEDOWN_DEVICE WarpTile() : thread_group(Kind::warps, threads, rank_in_block() % threads) {}

  SHAKEDOWN_DEVICE void sync() const { sync_warps(threads); }

  // Each warp gives the `value` of its lane `lane`. This folds those of the warps `first` to `last` of the tile.
  template <class T, class Operation>
  SHAKEDOWN_DEVICE T fold_warps(T value, unsigned lane, unsigned first, unsigned last, Operation&& operation) const {
    __shared__ Words<T> slots[32];
    Words<T>* const mine = slots + rank_in_block() / threads * (threads / 32);
    if (__shakedown::lane() == lane) __builtin_memcpy(mine + rank_ / 32, &value, sizeof(T));
    sync();
    T result = value;
    __builtin_memcpy(&result, mine + first, sizeof(T));
    for (unsigned warp = first + 1; warp <= last; ++warp) {
      __builtin_memcpy(&value, mine + warp, sizeof(T));
      result = operation(result, value);
    }
    sync();
    return result;
  }

  template <class T>
  SHAKEDOWN_DEVICE T shfl(T value, unsigned from) const {
    const unsigned warp = from % threads / 32;
    return fold_warps(value, from % 32, warp, warp, [](T first, T) { return first; });
  }

  SHAKEDOWN_DEVICE int any(int predicate) const {
    return fold_warps(__any_sync(~0U, predicate), 0, 0, threads / 32 - 1, [](int a, int b) { return a | b; });
  }
  SHAKEDOWN_DEVICE int all(int predicate) const { return !any(!predicate); }
};

template <unsigned threads, bool in_one_warp = (threads <= 32)>
struct TileKind {
  using type = LaneTile<threads>;
};
template <unsigned threads>
struct TileKind<threads, false> {
  using type = WarpTile<threads>;
};

}  // namespace detail

// A tile that names its parent's type converts to one that doesn't.
template <unsigned threads, class Parent = void>
class thread_block_tile : public thread_block_tile<threads> {
 public:
  using thread_block_tile<threads>::thread_block_tile;
};

template <unsigned threads>
class thread_block_tile<threads, void> : public detail::TileKind<threads>::type {
  static_assert(threads >= 1 && threads <= 1024 && (threads & (threads - 1)) == 0, "a tile's size is a power of two");

 public:
  SHAKEDOWN_DEVICE thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : meta_rank_(meta_rank), meta_size_(meta_size) {}

  static SHAKEDOWN_DEVICE constexpr unsigned size() { return threads; }
  static SHAKEDOWN_DEVICE constexpr unsigned num_threads() { return threads; }
  static SHAKEDOWN_DEVICE unsigned thread_rank() { return detail::rank_in_block() % threads; }
  SHAKEDOWN_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
  SHAKEDOWN_DEVICE unsigned meta_group_size() const { return meta_size_; }

 private:
  unsigned meta_rank_, meta_size_;
};

template <unsigned threads, class Parent>
SHAKEDOWN_DEVICE thread_block_tile<threads, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<threads, Parent>(parent.thread_rank() / threads, (parent.size() + threads - 1) / threads);
}

SHAKEDOWN_DEVICE thread_block_tile<1> this_thread() { return {detail::rank_in_block(), detail::threads_in_block()}; }

template <unsigned threads, class Label>
SHAKEDOWN_DEVICE coalesced_group labeled_partition(const detail::LaneTile<threads>& parent, Label label) {
  return coalesced_group::part_of(parent, (unsigned long long)label);  // a label is an integer or a pointer
}

template <unsigned threads>
SHAKEDOWN_DEVICE coalesced_group binary_partition(const detail::LaneTile<threads>& parent, bool predicate) {
  return coalesced_group::half_of(parent, predicate);
}

}  // namespace cooperative_groups
