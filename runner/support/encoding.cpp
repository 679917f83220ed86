#include "support/encoding.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include <shakedown/result.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  int trailing = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  text.push_back(static_cast<char>(0xff80U >> trailing | code >> 6 * trailing));
  while (trailing-- > 0) text.push_back(static_cast<char>(0x80U | (code >> 6 * trailing & 0x3fU)));
}

// Half a surrogate pair comes out as invalid UTF-8, which the parser then refuses, with its line.
std::string from_utf16(const std::string& bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0xdc00;
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0xd800 >> 10 && unit(at + 2) >> 10 == 0xdc00 >> 10) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

std::string as_utf8(std::string bytes) {
  // JSON begins with an ASCII character, which in UTF-16 has a zero byte.
  if (bytes.size() >= 2 && (starts_with(bytes, "\xfe\xff") || bytes[0] == '\0')) {
    bytes = from_utf16(bytes, /*big_endian=*/true);
  } else if (bytes.size() >= 2 && (starts_with(bytes, "\xff\xfe") || bytes[1] == '\0')) {
    bytes = from_utf16(bytes, /*big_endian=*/false);
  }
  if (starts_with(bytes, "\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

std::string read_text_file(const std::string& path, const std::string& kind, std::size_t mebibyte_limit) {
  const auto unreadable = [&] { return UsageError(format("can't read the {} '{}': {}", kind, path, strerror(errno))); };
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= mebibyte_limit << 20) return;
    throw UsageError(format("{}: it is over the limit of {} MiB for a {}", path, mebibyte_limit, kind));
  };
  std::error_code not_a_plain_file;
  if (const std::uintmax_t size = std::filesystem::file_size(path, not_a_plain_file); !not_a_plain_file) {
    check_size(size);
  }

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw unreadable();
  std::string bytes;
  std::array<char, std::size_t{64} << 10> buffer;
  for (std::size_t size = buffer.size(); size == buffer.size();) {
    size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    check_size(bytes.append(buffer.data(), size).size());
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return as_utf8(std::move(bytes));
}

}  // namespace shakedown
