// Asks the driver what the build has to suit, and prints nothing if it gets no answer.
//   list_gpus            the compute capability of each GPU, as "87;87;"
//   list_gpus --driver   the newest CUDA that the driver runs, as "12.6"
#include <dlfcn.h>

#include <cstdio>

namespace {

void print_driver_version(void* cuda) {
  const auto get_version = reinterpret_cast<int (*)(int*)>(dlsym(cuda, "cuDriverGetVersion"));
  int version = 0;
  if (get_version == nullptr || get_version(&version) != 0) return;
  std::printf("%d.%d", version / 1000, version % 1000 / 10);
}

void print_gpus(void* cuda) {
  const auto start = reinterpret_cast<int (*)(unsigned)>(dlsym(cuda, "cuInit"));
  const auto attribute = reinterpret_cast<int (*)(int*, int, int)>(dlsym(cuda, "cuDeviceGetAttribute"));
  if (start == nullptr || attribute == nullptr || start(0) != 0) return;

  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  int major_version = 0;
  int minor_version = 0;
  for (int device = 0; attribute(&major_version, major_attribute, device) == 0; ++device) {
    if (attribute(&minor_version, minor_attribute, device) != 0) break;
    std::printf("%d%d;", major_version, minor_version);
  }
}

}  // namespace

int main(int argc, char** /*argv*/) {
  void* cuda = dlopen("libcuda.so.1", RTLD_LAZY);
  if (cuda == nullptr) return 0;
  if (argc > 1) {
    print_driver_version(cuda);
  } else {
    print_gpus(cuda);
  }
  return 0;
}
