// In LD_AUDIT, this makes the loader miss the library whose name begins with $HIDDEN_LIBRARY.
// So a machine that has a driver can play one that has none.
// A made-up machine must not see the real GPUs through NVML either, so it gets only the NVML that a test gives it.
#include <link.h>

#include <cstdlib>
#include <cstring>

extern "C" {

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
  const char* hidden = std::getenv("HIDDEN_LIBRARY");
  const bool is_made_up =
      std::getenv("SCRIPTED_CUDA") != nullptr || (hidden != nullptr && std::strcmp(hidden, "libcuda.so") == 0);
  const bool is_the_systems = flag == LA_SER_CONFIG || flag == LA_SER_DEFAULT;
  if (is_made_up && is_the_systems && std::strstr(name, "libnvidia-ml.so") != nullptr) {
    return const_cast<char*>("/nonexistent/library");
  }

  const char* file_name = hidden == nullptr ? nullptr : std::strstr(name, hidden);
  if (file_name == nullptr) return const_cast<char*>(name);
  // A path becomes a bare name, which starts a search, in which every place comes up empty.
  return const_cast<char*>(flag == LA_SER_ORIG ? file_name : "/nonexistent/library");
}

}  // extern "C"
