// Reads and spoils the arguments of a driver call. CUPTI hands them over as a struct with one member for each, in
// order. The layouts are written out here, so that a build with any toolkit knows the calls of all.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "inject/call.hpp"
#include "protocol/call_name.hpp"

namespace shakedown {

class Signature {
 public:
  // Nothing, for a call that emulation has no use for.
  static std::optional<Signature> of(std::string_view full_name);

  Action action() const;
  // Such calls are seen only once there is a need, since each callback slows a program down.
  bool is_frequent() const;

  Call read(const void* arguments) const;
  // A callback can't skip a call, but with these arguments the driver does nothing.
  void spoil(void* arguments) const;
  // For a call whose second result the program didn't ask for.
  void send_second_result_to(void* place, void* arguments) const;

  struct Row;

 private:
  Signature(const Row* row, bool per_thread_default) : row_(row), per_thread_default_(per_thread_default) {}

  const Row* row_;
  bool per_thread_default_;
};

}  // namespace shakedown
