// Prints the compute capability of each GPU, as "87;87;", or nothing. CMake runs it to choose architectures.
#include <dlfcn.h>

#include <cstdio>

int main() {
  void* cuda = dlopen("libcuda.so.1", RTLD_LAZY);
  if (cuda == nullptr) return 0;
  const auto start = reinterpret_cast<int (*)(unsigned)>(dlsym(cuda, "cuInit"));
  const auto attribute = reinterpret_cast<int (*)(int*, int, int)>(dlsym(cuda, "cuDeviceGetAttribute"));
  if (start == nullptr || attribute == nullptr || start(0) != 0) return 0;

  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  int major_version = 0;
  int minor_version = 0;
  for (int device = 0; attribute(&major_version, major_attribute, device) == 0; ++device) {
    if (attribute(&minor_version, minor_attribute, device) != 0) break;
    std::printf("%d%d;", major_version, minor_version);
  }
  return 0;
}
