#include "support/environment.hpp"

#include <cstdlib>

namespace shakedown {

void change_environment(const Environment& changes) {
  for (const auto& [name, value] : changes) {
    if (value.empty()) unsetenv(name.c_str());
    if (!value.empty()) setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
  }
}

}  // namespace shakedown
