// Turns a function of one lane's values into a loop that the compiler vectorizes.
// The function's own parameter and result types say how the registers are laid out, and `bool` is a predicate.
#pragma once

#include <cstring>
#include <type_traits>

#include "scalar/types.hpp"
#include "scalar/vectorized.hpp"

// Left alone, clang would unroll a loop first, and then fail to vectorize it.
#ifdef __clang__
#define SHAKEDOWN_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety) interleave_count(4) unroll(disable)")
#pragma clang diagnostic ignored "-Wpass-failed"  // a few loops, such as those that divide, can't be vectorized
#else
#define SHAKEDOWN_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace shakedown::sim::scalar {

// Reading a lane's bit from a table needs no shift by a different count in each lane, which SSE2 lacks.
constexpr LaneMask lane_bits[warp_size] = {
    1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,  1U << 8,  1U << 9,  1U << 10,
    1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15, 1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21,
    1U << 22, 1U << 23, 1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};

template <class Value>
using Stored = std::conditional_t<(sizeof(Value) < 4), s32, Value>;

template <class Value>
[[gnu::always_inline]] inline Value lane_of(const void* source, unsigned lane) {
  if constexpr (std::is_same_v<Value, bool>) {
    return (*static_cast<const LaneMask*>(source) & lane_bits[lane]) != 0;
  } else {
    return static_cast<Value>(static_cast<const Stored<Value>*>(source)[lane]);
  }
}

template <auto function, class Result, class A, class B = void, class C = void>
[[gnu::always_inline]] inline Result in_lane(const void* a, const void* b, const void* c, unsigned lane) {
  if constexpr (std::is_void_v<B>) {
    return function(lane_of<A>(a, lane));
  } else if constexpr (std::is_void_v<C>) {
    return function(lane_of<A>(a, lane), lane_of<B>(b, lane));
  } else {
    return function(lane_of<A>(a, lane), lane_of<B>(b, lane), lane_of<C>(c, lane));
  }
}

template <auto function, class Result, class... Parameters>
[[gnu::always_inline]] inline void over_lanes(Result (*)(Parameters...), void* result, const void* a, const void* b,
                                              const void* c) {
  if constexpr (std::is_same_v<Result, bool>) {
    LaneMask mask = 0;
    SHAKEDOWN_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      mask |= lane_bits[lane] & -static_cast<LaneMask>(in_lane<function, Result, Parameters...>(a, b, c, lane));
    }
    *static_cast<LaneMask*>(result) = mask;
  } else {
    // A result may overwrite a source lane by lane, but only if their lanes have one size.
    using Lane = Stored<Result>;
    constexpr bool sizes_differ = ((sizeof(Stored<Parameters>) != sizeof(Lane)) || ...);
    const bool goes_aside = sizes_differ && (result == a || result == b || result == c);
    Lane aside[warp_size];
    Lane* const lanes = goes_aside ? aside : static_cast<Lane*>(result);
    SHAKEDOWN_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      lanes[lane] = static_cast<Lane>(+in_lane<function, Result, Parameters...>(a, b, c, lane));
    }
    if (goes_aside) std::memcpy(result, aside, sizeof aside);
  }
}

template <auto function>
[[gnu::flatten]] void portable_loop(void* result, const void* a, const void* b, const void* c, const void*,
                                    LaneContext) {
  over_lanes<function>(function, result, a, b, c);
}

#ifdef __x86_64__
template <auto function>
[[gnu::flatten, gnu::target("avx2,fma")]] void avx2_loop(void* result, const void* a, const void* b, const void* c,
                                                         const void*, LaneContext) {
  over_lanes<function>(function, result, a, b, c);
}
#endif

template <auto function>
constexpr VectorizedLoop loop(std::string_view opcodes) {
#ifdef __x86_64__
  return {opcodes, portable_loop<function>, avx2_loop<function>};
#else
  return {opcodes, portable_loop<function>, nullptr};
#endif
}

}  // namespace shakedown::sim::scalar
