// What a sample says about itself. It is plain data: reading it never touches CUDA.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <shakedown/capability.hpp>

namespace shakedown {

// How a size's default under --bench shrinks on a small GPU.
enum class Scale {
  fixed,
  with_memory,  // for the one size that memory use follows: a half below 10 GiB, a quarter below 5 GiB, and so on
  with_sms,     // for each side of a problem that computing limits: a half below 32 SMs, and a quarter below 8
};

// A sample's `--NAME N` option for the size of its problem, from 1 to `limit`.
struct SizeOption {
  const char* name = "";
  const char* help = "";
  std::size_t quick = 1;  // the default
  std::size_t bench = 1;  // the default under --bench
  std::size_t limit = std::size_t{1} << 36;
  Scale scale = Scale::fixed;
};

// Any other `--NAME N` option, such as a time or a choice. It is the same on every GPU. Only a default can be 0.
struct Option {
  const char* name = "";
  const char* help = "";
  std::size_t quick = 0;
  std::size_t bench = quick;
  std::size_t limit = SizeOption{}.limit;

  // NOLINTNEXTLINE(google-explicit-constructor): both kinds are declared, parsed and read in one way
  constexpr operator SizeOption() const { return {name, help, quick, bench, limit}; }
};

// What a sample was compiled with.
struct Build {
  int toolkit = 0;            // as CUDA numbers versions
  std::string architectures;  // CMake's list, with spaces: "87-real 90". Empty if not known.
  // What nvcc compiled for, as 870 and 900. This doesn't tell machine code from PTX, so it serves only where CMake's
  // list is empty or is a word, such as "all".
  std::vector<int> virtual_architectures = {};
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
  int timeout_seconds = 0;  // 0 leaves it to the runner
  bool needs_gpu_alone = false;
  bool simulated = false;  // It was built for the simulated GPU, and can run on no other.
};

}  // namespace shakedown
