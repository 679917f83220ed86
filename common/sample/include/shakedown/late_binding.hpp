// Calls a function of one of NVIDIA's libraries without linking that library, so that the program still starts on a
// machine that has none. One line at file scope, after the header that declares the function, is enough:
//
//   SHAKEDOWN_BIND(shakedown::load_toolkit_library("cublas"), cublasSaxpy);
//
// The program then calls the function as usual. The first call loads the library, and fails the sample if the library
// or the function is missing. driver_calls.hpp, nvrtc_calls.hpp and nvjitlink_calls.hpp each have a shorter form.
#pragma once

#include <string>

#include <shakedown/library.hpp>

namespace shakedown {

// Fails the sample unless `library` is loaded and has `symbol`.
void* find_function(const Library& library, const std::string& symbol);

}  // namespace shakedown

// `function` is expanded before it is quoted, so cuMemGetInfo is looked up as cuMemGetInfo_v2, as its header asks.
#define SHAKEDOWN_BIND(library, function) SHAKEDOWN_BIND_SYMBOL(library, function, SHAKEDOWN_QUOTE(function))
#define SHAKEDOWN_QUOTE(name) #name

// The same, for a function that the library exports under another name.
//
// This defines `function` itself. It does so as the friend of a class template, which is how C++ lets a definition take
// its parameters from the declaration. Such a definition is inline, so several files of one program may bind the same
// function. The pointer at the end makes the compiler emit it, for the files that only call it.
// NOLINTBEGIN(bugprone-macro-parentheses): `function` is a name that is being declared
#define SHAKEDOWN_BIND_SYMBOL(library, function, symbol)                                            \
  template <class Signature>                                                                        \
  struct ShakedownBinding_##function;                                                               \
  template <class Status, class... Parameters>                                                      \
  struct ShakedownBinding_##function<Status(Parameters...)> {                                       \
    friend Status function(Parameters... arguments) {                                               \
      static const auto real =                                                                      \
          reinterpret_cast<Status (*)(Parameters...)>(::shakedown::find_function(library, symbol)); \
      return real(arguments...);                                                                    \
    }                                                                                               \
  };                                                                                                \
  template struct ShakedownBinding_##function<decltype(function)>;                                  \
  [[gnu::used, maybe_unused]] static const auto shakedown_bound_##function = &function
// NOLINTEND(bugprone-macro-parentheses)
