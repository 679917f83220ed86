// What the runtime knows of a kernel, and what it gives the engine to run one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace shakedown::sim {

struct Function;

struct Dimensions {
  unsigned x = 1, y = 1, z = 1;
  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
};

struct Kernel {
  struct Parameter {
    std::size_t offset, size;
  };

  std::string name;  // demangled
  std::vector<Parameter> parameters;
  std::size_t parameter_bytes = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;
  unsigned max_threads = 0;  // from __launch_bounds__, or 0

  const Function* entry = nullptr;
  std::vector<unsigned> shared_variables;  // those that it and its callees use, by their number in the program
};

// The runtime has already refused a launch that a GPU would refuse.
struct Launch {
  const Kernel* kernel = nullptr;
  int gpu = 0;
  Dimensions grid, block;
  std::size_t dynamic_shared_bytes = 0;
  std::size_t heap_limit = std::size_t{8} << 20;  // for malloc in kernels: cudaLimitMallocHeapSize
  std::vector<std::byte> parameters;              // laid out as `kernel->parameters` says
  // A cooperative launch has 16 bytes of zeroed global memory for its grid barrier. Kernels read the address's low half
  // from %envreg2, and its high half from %envreg1.
  bool cooperative = false;
};

}  // namespace shakedown::sim
