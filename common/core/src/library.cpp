#include <shakedown/library.hpp>

#include <dlfcn.h>

namespace shakedown {
namespace {

int major_version_of(const std::string& library, int toolkit_major) {
  if (library == "cudnn" || library == "cudnn_graph") return cudnn_major_version;
  if (library == "cusparse" && toolkit_major == 13) return 12;  // CUDA 13 kept the version that CUDA 12 had
  return library == "cufft" ? toolkit_major - 1 : toolkit_major;
}

}  // namespace

Symbol::Symbol(const Library& library, const std::string& name)
    : address_(library.handle == nullptr ? nullptr : dlsym(library.handle, name.c_str())) {
  if (address_ != nullptr) return;
  why_missing_ = library.handle == nullptr ? name + "'s library won't load: " + library.error
                                           : "the installed library has no function " + name + ", and may be too old";
}

void* Symbol::address() const { return address_ != nullptr ? address_ : throw MissingSymbol(why_missing_); }

Library load_library(const std::string& soname) {
  if (void* handle = dlopen(soname.c_str(), RTLD_LAZY | RTLD_LOCAL)) return {handle, true, ""};
  const std::string error = dlerror();
  // A truncated file gets other words, and a missing dependency is blamed by its own name.
  const std::string file_name = soname.substr(soname.rfind('/') + 1);
  const bool absent = error.find(file_name + ": cannot open shared object file: No such file") != std::string::npos;
  return {nullptr, !absent, error};
}

Library load_toolkit_library(const std::string& name) { return load_toolkit_library(name, SHAKEDOWN_TOOLKIT_VERSION); }

Library load_toolkit_library(const std::string& name, int toolkit) {
  const std::string soname = "lib" + name + ".so." + std::to_string(major_version_of(name, toolkit / 1000));
  Library on_search_path = load_library(soname);
  if (on_search_path.installed) return on_search_path;
  // A toolkit's own folders are often not on the loader's path. CUPTI has had several places in one.
  for (const char* libraries : {SHAKEDOWN_TOOLKIT_LIBRARY_DIR, "/usr/local/cuda/lib64"}) {
    if (*libraries == '\0') continue;  // A light build has no toolkit of its own.
    for (const char* folder : {"/", "/../extras/CUPTI/lib64/", "/../../../extras/CUPTI/lib64/"}) {
      Library in_toolkit = load_library(libraries + (folder + soname));
      if (in_toolkit.installed) return in_toolkit;
    }
  }
  return on_search_path;
}

}  // namespace shakedown
