// CUPTI hands a driver call's arguments over as a struct. This reads and changes them by the names of its fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace shakedown::inject {

struct CallLayout {
  struct Field {
    const char* name;  // null past the call's last argument
    std::uint16_t offset;
    std::uint16_t size;
  };

  const char* call;
  Field fields[16];
};

// `call` has its version suffix, as in "cuMemAlloc_v2". Null if it has no arguments, or is newer than our layouts.
const CallLayout* find_layout(std::string_view call);

class Arguments {
 public:
  Arguments() = default;
  Arguments(const CallLayout* layout, void* values) : layout_(layout), values_(static_cast<char*>(values)) {}

  bool has(std::string_view name) const { return find(name) != nullptr; }

  // Each throws std::logic_error if the call has no such argument, or one of another size.
  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
  template <class T = std::uint64_t>
  T get(std::string_view name) const {
    T value{};
    std::memcpy(static_cast<void*>(&value), place_of(name, sizeof(T)), sizeof(T));
    return value;
  }
  template <class T>
  void set(std::string_view name, T value) const {
    std::memcpy(place_of(name, sizeof(T)), static_cast<const void*>(&value), sizeof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)

  // A callback can't skip a call. But with null pointers, null handles and sizes of 0, the driver does nothing.
  void invalidate() const;

 private:
  const CallLayout::Field* find(std::string_view name) const;
  char* place_of(std::string_view name, std::size_t size) const;

  const CallLayout* layout_ = nullptr;
  char* values_ = nullptr;
};

}  // namespace shakedown::inject
