// The JSON forms of the core types. Slow to compile: keep it out of the headers that samples include.
#pragma once

#include <string>
#include <string_view>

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

// Readers throw on a missing or mistyped field, and ignore fields that they don't know.
// They keep a cause, a metric or an attribute that they don't know, and the writers write it back.
void to_json(Json& json, const Result& result);
void from_json(const Json& json, Result& result);
void to_json(Json& json, const DeviceFacts& gpu);
void from_json(const Json& json, DeviceFacts& gpu);
void to_json(Json& json, const Description& sample);

}  // namespace shakedown
