// The base of every handler. A handler's constructor adds hooks that point back to it, so it can't be copied or moved.
#pragma once

#include "inject/dispatcher.hpp"

namespace shakedown::inject {

class Handler {
 public:
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;

 protected:
  Handler() = default;
  ~Handler() = default;
};

}  // namespace shakedown::inject
