// Text for messages. The simulator needs no library but the standard one, so that a first exercise is marked quickly.
#pragma once

#include <string>
#include <string_view>

namespace shakedown::sim {

// As printf, into a string.
[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

// "scale(float*, int)" for "_Z5scalePfi". Any other name stays as it is.
std::string demangled(const std::string& symbol);

// Without the working directory, if it lies below that.
std::string short_path(const std::string& path);

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

}  // namespace shakedown::sim
