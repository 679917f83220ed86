// Reads a text file as editors save it.
#pragma once

#include <cstddef>
#include <string>

namespace shakedown {

// Returns UTF-8 with no BOM, from UTF-8, UTF-16 or UTF-32 in either byte order, with or without a BOM.
// Throws a UsageError if the file can't be read or decoded, or is over the limit. `kind` says what it should be.
std::string read_text_file(const std::string& path, const std::string& kind, std::size_t mebibyte_limit);

}  // namespace shakedown
