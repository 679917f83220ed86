// Which program or library a call, or a fault, comes from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

struct Place {
  std::string file;          // empty if the address lies in none
  std::uint64_t offset = 0;  // as addr2line takes it

  bool is_in(std::string_view library) const;  // by the start of the file's name
};

Place place_of(const void* address);

// Innermost first, without this library's own frames.
std::vector<Place> callers();

// cuBLAS and its kin choose their kernels for the real GPU. On the board they would choose others, which fit there.
bool is_nvidia_library(const Place& place);
bool called_by_nvidia_library();

}  // namespace shakedown
