#include <shakedown/nvml.hpp>

namespace shakedown::nvml {

const Library& library() {
  static const Library loaded = load_library("libnvidia-ml.so.1");
  return loaded;
}

}  // namespace shakedown::nvml
