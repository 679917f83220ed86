#include "inject/memory_ledger.hpp"

#include <algorithm>

#include "board/limits.hpp"

namespace shakedown::inject {

MemoryLedger::MemoryLedger(Dispatcher& dispatcher, const DeviceFacts& board) : board_(board) {
  // The memory is reserved before the call, or two threads could both be given the last gigabyte.
  dispatcher.before<Allocate>([this](Allocate& allocate, const Call& /*call*/) {
    if (!takes_board_memory(allocate)) return;
    allocate.fits = allocate.bytes <= bytes_free();
    if (allocate.fits) bytes_reserved_ += allocate.bytes;
  });
  dispatcher.after<Allocate>([this](const Allocate& allocate, const Call& call) {
    const bool reserved = takes_board_memory(allocate) && allocate.fits;
    if (reserved) bytes_reserved_ -= allocate.bytes;
    if (call.succeeded) record_allocation(*allocate.address, reserved ? allocate.bytes : 0);
  });

  // An allocation is removed before the call, since the driver may give its address to another thread at once.
  dispatcher.before<Free>([this](Free& free, const Call& /*call*/) { free.bytes = remove_allocation(free.address); });
  dispatcher.after<Free>([this](const Free& free, const Call& call) {
    if (!call.succeeded && free.bytes > 0) record_allocation(free.address, free.bytes);
  });
  dispatcher.after_success<ReleaseContext>([this](const ReleaseContext& release) {
    if (!release.frees_memory) return;
    allocations_.clear();
    bytes_held_ = 0;
  });

  dispatcher.after_success<QueryMemory>([this](const QueryMemory& query) {
    if (query.free != nullptr) *query.free = std::min(*query.free, bytes_free());
  });
}

bool MemoryLedger::takes_board_memory(const Allocate& allocate) const {
  if (board_.flag(Attribute::integrated)) return true;  // the CPU and the GPU share one memory
  if (allocate.kind == Allocate::Kind::pinned || is_on_host(allocate.pool_kind)) return false;
  // With concurrent managed access, managed memory that doesn't fit spills to the host.
  return !allocate.is_managed() || lacks(board_, Capability::concurrent_managed_access);
}

std::uint64_t MemoryLedger::bytes_free() const {
  return board_.memory_bytes - std::min(bytes_held_ + bytes_reserved_, board_.memory_bytes);
}

void MemoryLedger::record_allocation(Address address, std::uint64_t bytes) {
  remove_allocation(address);  // an earlier one at this address was freed in a way that we don't see, as by a graph
  allocations_[address] = bytes;
  bytes_held_ += bytes;
}

std::uint64_t MemoryLedger::remove_allocation(Address address) {
  const auto removed = allocations_.extract(address);
  const std::uint64_t bytes = removed ? removed.mapped() : 0;
  bytes_held_ -= bytes;
  return bytes;
}

}  // namespace shakedown::inject
