#include <shakedown/late_binding.hpp>

#include <dlfcn.h>

#include <shakedown/check.hpp>

namespace shakedown {

void* find_function(const Library& library, const std::string& symbol) {
  if (library.handle == nullptr) fail(Cause::setup, symbol + "'s library won't load: " + library.error);
  void* function = dlsym(library.handle, symbol.c_str());
  if (function == nullptr) fail(Cause::setup, "the installed library is too old to have " + symbol);
  return function;
}

}  // namespace shakedown
