// Sets of lanes.
#pragma once

#include <array>

#include "scalar/scalar.hpp"

namespace shakedown::sim {

template <class T>
using PerLane = std::array<T, warp_size>;

inline unsigned first_lane(LaneMask lanes) { return __builtin_ctz(lanes); }
inline unsigned lane_count(LaneMask lanes) { return __builtin_popcount(lanes); }
inline LaneMask only(unsigned lane) { return LaneMask{1} << lane; }
inline bool has(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
inline LaneMask first_lanes(unsigned count) { return count >= warp_size ? all_lanes : only(count) - 1; }
inline LaneMask blend(LaneMask old, LaneMask fresh, LaneMask lanes) { return (old & ~lanes) | (fresh & lanes); }

// For `for (const unsigned lane : Each(lanes))`.
class Each {
 public:
  explicit Each(LaneMask lanes) : left_(lanes) {}
  Each begin() const { return *this; }
  static Each end() { return Each(0); }
  bool operator!=(const Each& other) const { return left_ != other.left_; }
  unsigned operator*() const { return first_lane(left_); }
  void operator++() { left_ &= left_ - 1; }

 private:
  LaneMask left_;
};

}  // namespace shakedown::sim
