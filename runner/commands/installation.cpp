#include "commands/installation.hpp"

#include <filesystem>

namespace shakedown {

std::string beside_runner(const std::string& name) {
  return std::filesystem::canonical("/proc/self/exe").parent_path() / name;
}

}  // namespace shakedown
