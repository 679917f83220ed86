// The operations whose accesses the race check still remembers.
#pragma once

#include <vector>

#include "checks/operation.hpp"
#include "engine/launch.hpp"

namespace shakedown::sim {

class History {
 public:
  struct Entry {
    Operation operation;
    std::uint32_t first_serial = 0;  // A kernel has one serial number for each block, and any other operation has one.
    Dimensions grid, block;
    std::size_t waits_for_first = 0;  // It waits for this many of the entries, from the first on, and perhaps for more.
  };

  void begin(const Operation& operation, const Launch* launch);
  std::uint32_t serial_for(std::uint64_t block_number);
  void clear();

  const Entry& current() const { return entries_.back(); }
  const Entry& entry_of(std::uint32_t serial) const;
  // The current operation waits for all serial numbers below this one.
  std::uint32_t settled() const { return entries_[current().waits_for_first].first_serial; }

 private:
  std::vector<Entry> entries_;
  std::uint32_t next_serial_ = 1;
};

}  // namespace shakedown::sim
