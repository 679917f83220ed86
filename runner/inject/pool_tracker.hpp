// Remembers what kind of memory each pool holds, to tell the other handlers which pool an allocation or a copy uses.
#pragma once

#include <map>

#include "inject/handler.hpp"

namespace shakedown::inject {

class PoolTracker : Handler {
 public:
  explicit PoolTracker(Dispatcher& dispatcher);

 private:
  struct HostAllocation {
    std::uint64_t bytes;
    PoolKind kind;
  };

  std::map<Handle, PoolKind> pools_;
  std::map<Address, HostAllocation> host_allocations_;
};

}  // namespace shakedown::inject
