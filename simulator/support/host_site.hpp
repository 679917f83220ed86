// The place in the user's host code that called the simulator.
#pragma once

#include <array>
#include <string>

namespace shakedown::sim {

class HostSite {
 public:
  // This only copies return addresses, so every allocation, copy and launch can afford it.
  static HostSite here();
  // For a signal handler, which knows the instruction that was interrupted.
  static HostSite interrupted_at(void* instruction);

  // "vectorAdd.cu:12", from the program's line tables. It starts addr2line, so it is for messages alone.
  std::string text() const;

 private:
  std::array<void*, 32> frames_{};  // Thrust, unoptimized, lies some 20 calls below the user's line
};

}  // namespace shakedown::sim
