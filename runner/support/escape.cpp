#include "support/escape.hpp"

#include <algorithm>
#include <array>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

std::string hex_escape(char byte) { return format("\\x{:02x}", static_cast<unsigned char>(byte)); }

// The length of the character that `text` begins with, or 0 if a terminal or an XML reader could trip on it.
std::size_t harmless_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= 0x20 && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  if (lead < 0xc0 || lead > 0xf4) return 0;

  const std::size_t length = 2 + static_cast<std::size_t>(lead >= 0xe0) + static_cast<std::size_t>(lead >= 0xf0);
  if (text.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 5> lowest{0, 0, 0xa0, 0x800, 0x10000};  // below 0xa0 lie more control characters
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool no_character = code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code >= lowest.at(length) && !surrogate && !no_character ? length : 0;
}

std::string xml_escape(std::string_view text, bool in_attribute) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\n': escaped += in_attribute ? "&#10;" : "\n"; break;
      case '\t': escaped += in_attribute ? "&#9;" : "\t"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = harmless_length(text);
    if (length == 0) result += hex_escape(text[0]);
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::replace_if(line.begin(), line.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return line;
}

std::string xml_text(std::string_view text) { return xml_escape(text, /*in_attribute=*/false); }
std::string xml_attribute(std::string_view text) { return xml_escape(text, /*in_attribute=*/true); }

std::string markdown_text(std::string_view text) {
  constexpr std::string_view markup = R"(\`*_[]<>&#|~!$@:+-=)";
  std::string escaped;
  for (const char c : one_line(text)) {
    if (markup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string with_margin(std::string_view text, std::string_view margin) {
  if (!text.empty() && text.back() == '\n') text.remove_suffix(1);
  std::string lines;
  for (const std::string& line : split(printable(text), '\n')) lines.append(margin).append(line).append("\n");
  return lines;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
  std::string word;
  if (one_line(text) != text) {
    for (const char c : text) word += plain.find(c) != std::string_view::npos ? std::string(1, c) : hex_escape(c);
    return "$'" + word + "'";
  }
  return posix_word(text);
}

std::string posix_word(std::string_view text) {
  std::string word;
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return "'" + word + "'";
}

}  // namespace shakedown
