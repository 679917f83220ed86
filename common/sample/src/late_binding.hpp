// Lets us define a library's function ourselves, as one that finds the real one on its first call.
#pragma once

#include <dlfcn.h>

#include <string>

#include <shakedown/check.hpp>
#include <shakedown/library.hpp>

namespace shakedown {

inline void* find_function(const Library& library, const char* name) {
  if (library.handle == nullptr) fail(Cause::setup, std::string(name) + "'s library won't load: " + library.error);
  void* function = dlsym(library.handle, name);
  if (function == nullptr) fail(Cause::setup, std::string("the installed library is too old to have ") + name);
  return function;
}

}  // namespace shakedown

#define SHAKEDOWN_QUOTE(name) #name

// The body of such a function. `function` is expanded first, so that a versioned name is looked up as such.
#define SHAKEDOWN_FORWARD(library, function, ...)                                                              \
  static const auto real =                                                                                     \
      reinterpret_cast<decltype(&(function))>(::shakedown::find_function(library, SHAKEDOWN_QUOTE(function))); \
  return real(__VA_ARGS__)
