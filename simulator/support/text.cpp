#include "support/text.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>

namespace shakedown::sim {
namespace {

using MallocText = std::unique_ptr<char, decltype(&std::free)>;

}  // namespace

std::string format(const char* pattern, ...) {
  char* text = nullptr;
  va_list values;
  va_start(values, pattern);
  const int length = vasprintf(&text, pattern, values);
  va_end(values);
  if (length < 0) throw std::bad_alloc();
  const MallocText owner(text, std::free);
  return {text, static_cast<std::size_t>(length)};
}

std::string demangled(const std::string& symbol) {
  if (!starts_with(symbol, "_Z")) return symbol;
  const MallocText name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

std::string short_path(const std::string& path) {
  const MallocText directory(getcwd(nullptr, 0), std::free);
  const std::string prefix = directory ? std::string(directory.get()) + "/" : "";
  std::string rest = starts_with(path, prefix) ? path.substr(prefix.size()) : path;
  return starts_with(rest, "./") ? rest.substr(2) : rest;
}

}  // namespace shakedown::sim
