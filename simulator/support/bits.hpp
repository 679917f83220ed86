// Values as their bits, and back.
#pragma once

#include <cstdint>
#include <cstring>

namespace shakedown::sim {

// A narrower type takes the low bits.
template <class T>
T from_bits(std::uint64_t bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
std::uint64_t to_bits(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

}  // namespace shakedown::sim
