// Seeded text for property tests, rich in what breaks writers.
#pragma once

#include <array>
#include <random>
#include <string>

namespace shakedown {

inline std::string random_text(std::mt19937& random, bool valid_utf8) {
  static const std::array<std::string, 18> pieces{
      "a",  " ",  "<",        "&",    "\"",     "'",      "\\",     "]]>",        "\n",
      "\r", "\t", "\033[31m", "$(x)", "\u00e9", "\u009b", "\uffff", "\U0001F600", std::string(1, '\0')};
  std::string text;
  for (auto left = random() % 24; left > 0; --left) {
    const bool raw_byte = !valid_utf8 && random() % 2 == 0;
    text += raw_byte ? std::string(1, static_cast<char>(random())) : pieces.at(random() % pieces.size());
  }
  return text;
}

}  // namespace shakedown
