#include "runtime/handles.hpp"

#include <cstdint>
#include <map>

namespace shakedown::sim::runtime {
namespace {

using Objects = std::map<const void*, std::shared_ptr<Object>>;

}  // namespace

void* add_object(std::shared_ptr<Object> object) {
  static std::uintptr_t last = 0x1000;  // clear of null, cudaStreamLegacy and cudaStreamPerThread
  void* handle = reinterpret_cast<void*>(last += 16);
  lasting<Objects>()[handle] = std::move(object);
  return handle;
}

void remove_object(const void* handle) { lasting<Objects>().erase(handle); }

void remove_objects_of(int gpu) {
  Objects& objects = lasting<Objects>();
  for (auto entry = objects.begin(); entry != objects.end();) {
    entry = entry->second->gpu == gpu ? objects.erase(entry) : std::next(entry);
  }
}

std::shared_ptr<Object> find_object(const void* handle) {
  const auto entry = lasting<Objects>().find(handle);
  return entry == lasting<Objects>().end() ? nullptr : entry->second;
}

}  // namespace shakedown::sim::runtime
