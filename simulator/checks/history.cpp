#include "checks/history.hpp"

#include <algorithm>

namespace shakedown::sim {

void History::begin(const Operation& operation, const Launch* launch) {
  const bool follows_last = !entries_.empty() && operation.waits_for(current().operation);
  std::size_t waited = follows_last ? current().waits_for_first : 0;
  while (waited < entries_.size() && operation.waits_for(entries_[waited].operation)) ++waited;
  Entry& entry = entries_.emplace_back();
  entry.operation = operation;
  entry.first_serial = next_serial_++;
  entry.waits_for_first = waited;
  if (launch == nullptr) return;
  entry.grid = launch->grid;
  entry.block = launch->block;
}

std::uint32_t History::serial_for(std::uint64_t block_number) {
  const auto serial = static_cast<std::uint32_t>(current().first_serial + block_number);
  next_serial_ = std::max(next_serial_, serial + 1);
  return serial;
}

void History::clear() {
  entries_.clear();
  next_serial_ = 1;
}

const History::Entry& History::entry_of(std::uint32_t serial) const {
  return *(std::partition_point(entries_.begin(), entries_.end(),
                                [&](const Entry& entry) { return entry.first_serial <= serial; }) -
           1);
}

}  // namespace shakedown::sim
