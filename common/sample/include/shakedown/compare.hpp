// Compares a result with its reference. NaN never matches, not even NaN.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>

namespace shakedown {

// A value matches if it is within `absolute + relative * |expected|`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

template <class T>
bool matches(T actual, T expected, Tolerance tolerance) {
  if (actual == expected) return true;
  if constexpr (std::is_floating_point_v<T>) {
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(static_cast<double>(expected));
    return std::isfinite(expected) && std::abs(static_cast<double>(actual) - expected) <= allowed;
  }
  return false;
}

std::string float_text(float value);
std::string float_text(double value);

template <class T>
std::string value_text(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return float_text(value);
  } else {
    return std::to_string(value);
  }
}

// The first mismatch and how many there are, in words, or nothing if all match.
template <class T>
std::optional<std::string> find_mismatch(const T* actual, const T* expected, std::size_t count, Tolerance tolerance) {
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!matches(actual[i], expected[i], tolerance) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return std::nullopt;
  const std::string values = value_text(actual[first]) + ", expected " + value_text(expected[first]);
  if (count == 1) return "it is " + values;
  return std::to_string(wrong) + " of " + std::to_string(count) + " values are wrong; the first, [" +
         std::to_string(first) + "], is " + values;
}

}  // namespace shakedown
