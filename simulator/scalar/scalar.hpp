// The instructions and maths functions in which each lane works alone: registers go in, and a register comes out.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace shakedown::sim {

constexpr unsigned warp_size = 32;
using LaneMask = std::uint32_t;
constexpr LaneMask all_lanes = ~LaneMask{0};

// How a register holds a warp's values:
//   a predicate     one LaneMask
//   8 to 32 bits    uint32_t[32]. Bits above the value's own are arbitrary in a source, and extended in a result
//   64 bits         uint64_t[32]
// The arrays are aligned to 32 bytes. A result may be the very array that a source is.
struct ValueType {
  enum Kind : std::uint8_t { predicate, bits, unsigned_integer, signed_integer, floating };
  Kind kind = bits;
  std::uint8_t width = 32;  // in bits. A packed pair such as f16x2 is 32 `bits`, and a 16-bit float is 16 `bits`
};

struct LaneContext {
  LaneMask lanes;      // the results that are wanted. A function may compute the others too, from arbitrary sources
  std::uint32_t mode;  // the operation's own
};

// Sources that the operation doesn't have must not be read.
using LaneFunction = void (*)(void* result, const void* a, const void* b, const void* c, const void* d, LaneContext);

struct ScalarOperation {
  LaneFunction function = nullptr;
  std::uint32_t mode = 0;
  ValueType result;
  std::vector<ValueType> sources;  // at most four, with the carry
  bool reads_carry = false;        // the last source is the carry flag, a predicate that the instruction doesn't name
  // Gives a predicate from the same sources: the carry out of `add.cc`, or the q of `setp p|q`.
  LaneFunction second = nullptr;
  bool writes_carry = false;
};

// For an opcode with all its suffixes, such as "fma.rn.ftz.f32". Nothing, unless every suffix is understood.
std::optional<ScalarOperation> find_scalar_instruction(std::string_view opcode);

// For a function that our headers declare and leave undefined, such as "__nv_expf".
std::optional<ScalarOperation> find_math_function(std::string_view name);

// Exact conversions, and ones that round to the nearest even value. The tensor cores use them too.
float half_to_float(std::uint16_t half);
std::uint16_t round_to_half(double value);
float bfloat16_to_float(std::uint16_t bfloat16);
std::uint16_t round_to_bfloat16(double value);

}  // namespace shakedown::sim
