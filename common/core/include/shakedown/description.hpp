// What a sample says about itself. It is plain data: reading it never touches CUDA.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <shakedown/capability.hpp>

namespace shakedown {

// A sample's `--NAME N` option, from 1 to `limit`.
struct SizeOption {
  const char* name = "";
  const char* help = "";
  std::size_t quick = 1;  // the default
  std::size_t bench = 1;  // the default under --bench
  std::size_t limit = std::size_t{1} << 36;
};

// What a sample was compiled with.
struct Build {
  int toolkit = 0;            // as CUDA numbers versions
  std::string architectures;  // CMake's list, with spaces: "87-real 90". Empty if not known.
};

struct Description {
  std::string name;
  std::string topic;
  std::string summary;
  std::vector<Need> needs{Capability::gpu};
  std::vector<Need> uses_if_present;
  std::string otherwise;  // the sample that teaches the portable way
  std::vector<SizeOption> options;
  Build build;
  int workload = 1;
};

}  // namespace shakedown
