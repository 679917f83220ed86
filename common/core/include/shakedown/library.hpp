// NVIDIA's libraries are loaded on first use, so that every program starts on a machine that has none.
#pragma once

#include <string>

namespace shakedown {

struct Library {
  void* handle = nullptr;  // never closed
  bool installed = false;  // true with no handle: it is there and won't load
  std::string error;

  // Null if the library is not loaded, or has no such function.
  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }
  void* symbol(const char* name) const;
};

Library load_library(const std::string& soname);

// A toolkit library of this build's major version: "nvrtc" loads libnvrtc.so.13 in a CUDA 13 build.
Library load_toolkit_library(const std::string& name);

}  // namespace shakedown
