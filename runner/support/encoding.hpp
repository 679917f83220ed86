// Reads a text file as editors save it.
#pragma once

#include <cstddef>
#include <string>

namespace shakedown {

// UTF-8 with no BOM, from that or from UTF-16 in either order, with or without one.
std::string as_utf8(std::string bytes);

// Throws a UsageError if the file can't be read, or is over the limit. `kind` says what it should be.
std::string read_text_file(const std::string& path, const std::string& kind, std::size_t mebibyte_limit);

}  // namespace shakedown
