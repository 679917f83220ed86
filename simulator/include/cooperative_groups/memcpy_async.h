// Copies that a group starts together, and waits for later.
#pragma once

#include "../cooperative_groups.h"
#include "../shakedown_sim/group_copy.h"

#ifdef __CUDA__
namespace cooperative_groups {

template <class Group, class T, class Size>
SHAKEDOWN_DEVICE void memcpy_async(const Group& group, T* to, const T* from, Size bytes) {
  __shakedown::start_copy(group.thread_rank(), group.size(), to, from, bytes);
  __pipeline_commit();
}

// This form counts elements, and copies as many as both sides have.
template <class Group, class T>
SHAKEDOWN_DEVICE void memcpy_async(const Group& group, T* to, size_t to_count, const T* from, size_t from_count) {
  memcpy_async(group, to, from, (to_count < from_count ? to_count : from_count) * sizeof(T));
}

template <unsigned copies_in_flight, class Group>
SHAKEDOWN_DEVICE void wait_prior(const Group& group) {
  __pipeline_wait_prior(copies_in_flight);
  group.sync();
}

template <class Group>
SHAKEDOWN_DEVICE void wait(const Group& group) {
  wait_prior<0>(group);
}

}  // namespace cooperative_groups
#endif
