// What a row expects of one case.
#pragma once

#include <type_traits>

#include "formats.hpp"

struct Expected {
  enum Kind {
    exact_bits,
    usual_bits,  // The manual leaves them open. The simulator must give them, and another GPU may differ
    close,       // to `exact`, by the larger of the two tolerances
    anything,
  };
  Kind kind = exact_bits;
  u64 bits = 0;
  Exact exact = 0;
  double ulps = 0;  // from the correctly rounded result
  Exact absolute = 0;
};

inline Expected expected_from(Expected expected) { return expected; }

// A NaN that is expected by its bits must be a NaN, and its payload counts as usual bits.
inline Expected expected_from(float value) {
  return {Expected::exact_bits, std::isnan(value) ? 0x7fffffff : to_bits(value)};
}
inline Expected expected_from(double value) { return {Expected::exact_bits, to_bits(value)}; }

template <class Integer>
Expected expected_from(Integer value) {
  static_assert(!std::is_floating_point_v<Integer>);
  return {Expected::exact_bits, static_cast<u64>(value)};
}

template <class Value>
Expected usually(Value value) {
  return {Expected::usual_bits, expected_from(value).bits};
}

template <class Value>
Expected only_if(bool defined, Value value) {
  return defined ? expected_from(value) : Expected{Expected::anything};
}

inline Expected within_ulps(double ulps, Exact exact) { return {Expected::close, 0, exact, ulps}; }
inline Expected within(Exact tolerance, Exact exact) { return {Expected::close, 0, exact, 0, tolerance}; }
inline Expected within_share(Exact share, Exact exact) { return within(share * std::fabs(exact), exact); }

// As the value itself, but any NaN will do.
inline Expected exactly(double value, const Format& format) {
  if (std::isnan(value)) return within(0, value);
  return format.width == 32 ? expected_from(static_cast<float>(value)) : expected_from(value);
}
