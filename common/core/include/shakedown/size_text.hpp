// A number of bytes, for people.
#pragma once

#include <cstdint>
#include <string>

namespace shakedown {

std::string size_text(std::uint64_t bytes);  // "1.5 GiB"

}  // namespace shakedown
