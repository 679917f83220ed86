// Finds the allocation that holds an address.
#pragma once

#include <iterator>
#include <map>

#include "inject/events.hpp"

namespace shakedown::inject {

// `allocations` maps the start of each allocation to something that has its `bytes`. Null if none holds `address`.
template <class Allocation>
Allocation* allocation_at(std::map<Address, Allocation>& allocations, Address address) {
  const auto next = allocations.upper_bound(address);
  if (next == allocations.begin()) return nullptr;
  auto& [start, allocation] = *std::prev(next);
  return address - start < allocation.bytes ? &allocation : nullptr;
}

}  // namespace shakedown::inject
