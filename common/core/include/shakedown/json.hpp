// The JSON forms of the core types. Slow to compile: keep it out of the headers that samples include.
#pragma once

#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <nlohmann/json.hpp>

#include <shakedown/description.hpp>
#include <shakedown/facts.hpp>
#include <shakedown/result.hpp>

namespace shakedown {

using Json = nlohmann::ordered_json;

inline constexpr int json_depth_limit = 32;

// Throws std::exception, with the cause, on bad syntax or nesting past the limit.
Json parse_json(std::string_view text);
// Invalid UTF-8 becomes U+FFFD. A negative `indent` gives one line.
std::string json_text(const Json& json, int indent = -1);

// Throws for a number that T can't hold. The JSON library would cast it, with a result that differs between processors.
template <class T>
T value_of(const Json& json) {
  if constexpr (std::is_integral_v<T>) {
    const long double number = json.is_number() ? json.get<long double>() : 0;
    if (number < std::numeric_limits<T>::min() || number > std::numeric_limits<T>::max()) {
      throw std::runtime_error("the number " + json_text(json) + " is out of range");
    }
  } else if constexpr (std::is_same_v<T, std::vector<int>>) {
    for (const Json& element : json) value_of<int>(element);
  }
  return json.get<T>();
}

// Readers throw on a missing or mistyped field, and ignore fields that they don't know.
// They keep a cause, a metric or an attribute that they don't know, and the writers write it back.
void to_json(Json& json, const Result& result);
void from_json(const Json& json, Result& result);
void to_json(Json& json, const DeviceFacts& gpu);
void from_json(const Json& json, DeviceFacts& gpu);
void to_json(Json& json, const Description& sample);

}  // namespace shakedown
