// Counts how much of the board's memory the program holds, and marks an allocation that would not fit.
#pragma once

#include <map>

#include "inject/handler.hpp"

namespace shakedown::inject {

class MemoryLedger : Handler {
 public:
  // The board's memory must be known.
  MemoryLedger(Dispatcher& dispatcher, const DeviceFacts& board);

 private:
  bool takes_board_memory(const Allocate& allocate) const;
  std::uint64_t bytes_free() const;
  void record_allocation(Address address, std::uint64_t bytes);
  std::uint64_t remove_allocation(Address address);  // returns its size, or 0 if it was not counted

  const DeviceFacts& board_;
  std::map<Address, std::uint64_t> allocations_;
  std::uint64_t bytes_held_ = 0;
  std::uint64_t bytes_reserved_ = 0;  // for allocations that are under way
};

}  // namespace shakedown::inject
