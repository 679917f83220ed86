// What the lanes of a warp do together: shuffles, votes, matches and reductions.
#pragma once

#include "qualifiers.h"

namespace __shakedown {

SHAKEDOWN_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }

}  // namespace __shakedown

SHAKEDOWN_DEVICE unsigned __activemask() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

// The types that shuffles and matches take, each with the unsigned type of its size.
#define SHAKEDOWN_WARP_TYPES(DEFINE, ...)                \
  DEFINE(int, unsigned, __VA_ARGS__)                     \
  DEFINE(float, unsigned, __VA_ARGS__)                   \
  DEFINE(long, unsigned long long, __VA_ARGS__)          \
  DEFINE(unsigned long, unsigned long long, __VA_ARGS__) \
  DEFINE(long long, unsigned long long, __VA_ARGS__)     \
  DEFINE(double, unsigned long long, __VA_ARGS__)

#define SHAKEDOWN_SHUFFLE_AS_BITS(T, Bits, name, Lane)                                      \
  SHAKEDOWN_DEVICE T name(unsigned mask, T value, Lane lane, int width = 32) {              \
    return __builtin_bit_cast(T, name(mask, __builtin_bit_cast(Bits, value), lane, width)); \
  }

// The instruction's third operand holds the bits of a lane's number that name its segment, and the last lane to read.
#define SHAKEDOWN_SHUFFLE(name, Lane, mode, last_lane)                                                           \
  SHAKEDOWN_DEVICE unsigned name(unsigned mask, unsigned value, Lane lane, int width = 32) {                     \
    unsigned result;                                                                                             \
    asm volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;"                                                    \
                 : "=r"(result)                                                                                  \
                 : "r"(value), "r"(lane), "r"((32 - width) << 8 | last_lane), "r"(mask));                        \
    return result;                                                                                               \
  }                                                                                                              \
  SHAKEDOWN_DEVICE unsigned long long name(unsigned mask, unsigned long long value, Lane lane, int width = 32) { \
    const unsigned long long low = name(mask, static_cast<unsigned>(value), lane, width);                        \
    const unsigned long long high = name(mask, static_cast<unsigned>(value >> 32), lane, width);                 \
    return high << 32 | low;                                                                                     \
  }                                                                                                              \
  SHAKEDOWN_WARP_TYPES(SHAKEDOWN_SHUFFLE_AS_BITS, name, Lane)

SHAKEDOWN_SHUFFLE(__shfl_sync, int, "idx", 31)
SHAKEDOWN_SHUFFLE(__shfl_up_sync, unsigned, "up", 0)
SHAKEDOWN_SHUFFLE(__shfl_down_sync, unsigned, "down", 31)
SHAKEDOWN_SHUFFLE(__shfl_xor_sync, int, "bfly", 31)

SHAKEDOWN_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  unsigned ballot;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(ballot)
               : "r"(predicate), "r"(mask));
  return ballot;
}

#define SHAKEDOWN_VOTE(name, mode)                                                                                    \
  SHAKEDOWN_DEVICE int name(unsigned mask, int predicate) {                                                           \
    int result;                                                                                                       \
    asm volatile("{ .reg .pred p, q; setp.ne.s32 p, %1, 0; vote.sync." mode ".pred q, p, %2; selp.s32 %0, 1, 0, q; }" \
                 : "=r"(result)                                                                                       \
                 : "r"(predicate), "r"(mask));                                                                        \
    return result;                                                                                                    \
  }

SHAKEDOWN_VOTE(__all_sync, "all")
SHAKEDOWN_VOTE(__any_sync, "any")
SHAKEDOWN_VOTE(__uni_sync, "uni")

// match.all gives the mask or zero, and the mask holds the caller's own lane, so the predicate follows from it.
#define SHAKEDOWN_MATCH(T, type, constraint)                                                          \
  SHAKEDOWN_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                                \
    unsigned lanes;                                                                                   \
    asm volatile("match.any.sync." type " %0, %1, %2;" : "=r"(lanes) : constraint(value), "r"(mask)); \
    return lanes;                                                                                     \
  }                                                                                                   \
  SHAKEDOWN_DEVICE unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {                \
    unsigned lanes;                                                                                   \
    asm volatile("match.all.sync." type " %0, %1, %2;" : "=r"(lanes) : constraint(value), "r"(mask)); \
    *all_equal = lanes != 0;                                                                          \
    return lanes;                                                                                     \
  }

#define SHAKEDOWN_MATCH_AS_BITS(T, Bits, ...)                                          \
  SHAKEDOWN_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                 \
    return __match_any_sync(mask, __builtin_bit_cast(Bits, value));                    \
  }                                                                                    \
  SHAKEDOWN_DEVICE unsigned __match_all_sync(unsigned mask, T value, int* all_equal) { \
    return __match_all_sync(mask, __builtin_bit_cast(Bits, value), all_equal);         \
  }

SHAKEDOWN_MATCH(unsigned, "b32", "r")
SHAKEDOWN_MATCH(unsigned long long, "b64", "l")
SHAKEDOWN_WARP_TYPES(SHAKEDOWN_MATCH_AS_BITS, )

#define SHAKEDOWN_REDUCE(operation, T, type)                                                               \
  SHAKEDOWN_DEVICE T __reduce_##operation##_sync(unsigned mask, T value) {                                 \
    T result;                                                                                              \
    asm volatile("redux.sync." #operation "." type " %0, %1, %2;" : "=r"(result) : "r"(value), "r"(mask)); \
    return result;                                                                                         \
  }

SHAKEDOWN_REDUCE(add, int, "s32")
SHAKEDOWN_REDUCE(min, int, "s32")
SHAKEDOWN_REDUCE(max, int, "s32")
SHAKEDOWN_REDUCE(add, unsigned, "u32")
SHAKEDOWN_REDUCE(min, unsigned, "u32")
SHAKEDOWN_REDUCE(max, unsigned, "u32")
SHAKEDOWN_REDUCE(and, unsigned, "b32")
SHAKEDOWN_REDUCE(or, unsigned, "b32")
SHAKEDOWN_REDUCE(xor, unsigned, "b32")

#undef SHAKEDOWN_WARP_TYPES
#undef SHAKEDOWN_SHUFFLE_AS_BITS
#undef SHAKEDOWN_SHUFFLE
#undef SHAKEDOWN_VOTE
#undef SHAKEDOWN_MATCH
#undef SHAKEDOWN_MATCH_AS_BITS
#undef SHAKEDOWN_REDUCE
