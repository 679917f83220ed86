// The program and the shared libraries that are loaded, and which of them a call, or a segmentation fault, comes from.
//
// The loader's own list can be read only under the loader's lock, which a signal handler must not take. So we keep a
// copy that only ever grows, and that can be read with no lock.
#pragma once

#include <link.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace shakedown::inject {

enum class Role {
  program,         // or any library that is not named below
  interposer,      // this library, and CUPTI
  driver,          // libcuda
  nvidia_library,  // cuBLAS, cuDNN and their kin
  system,          // the C library, and the kernel's vDSO
};

struct LoadedFile {
  std::string path;
  Role role = Role::program;
  std::uintptr_t base = 0;  // addr2line takes an address less this
  std::vector<ElfW(Phdr)> segments;
  std::atomic<bool> is_loaded{true};
  LoadedFile* next = nullptr;

  bool holds(std::uintptr_t address) const;
};

// These two take the loader's lock, and only one thread at a time may call them.
void refresh_loaded_files();
bool called_by_nvidia_library();

// The rest is safe in a signal handler. It knows the files that were loaded at the last refresh.
const LoadedFile* file_at(std::uintptr_t address);  // null if the address lies in none

struct Backtrace {
  bool passes_through_driver = false;
  // The innermost frame that is neither this library's nor the system's, if its file is known.
  const LoadedFile* file = nullptr;
  std::uintptr_t address = 0;
};
Backtrace trace_callers();

}  // namespace shakedown::inject
