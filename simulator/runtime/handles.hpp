// The objects that a program holds by handle. A handle is a number that is never given twice, so a stale or wild one
// is always recognized.
#pragma once

#include <memory>

#include "runtime/call.hpp"

namespace shakedown::sim::runtime {

struct Object {
  virtual ~Object() = default;
  int gpu = -1;  // a reset of this GPU destroys it
};

void* add_object(std::shared_ptr<Object> object);
void remove_object(const void* handle);
void remove_objects_of(int gpu);
std::shared_ptr<Object> find_object(const void* handle);  // null if there is none

template <class Handle>
void give_handle(Handle* handle, std::shared_ptr<Object> object) {
  require(handle != nullptr);
  *handle = static_cast<Handle>(add_object(std::move(object)));
}

template <class T>
std::shared_ptr<T> object_of(const void* handle, cudaError_t error) {
  std::shared_ptr<T> object = std::dynamic_pointer_cast<T>(find_object(handle));
  require(object != nullptr, error);
  return object;
}

}  // namespace shakedown::sim::runtime
