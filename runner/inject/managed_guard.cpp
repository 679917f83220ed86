#include "inject/managed_guard.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include <cuda.h>

namespace shakedown {
namespace {

void protect(std::uint64_t address, std::uint64_t bytes, int rights) {
  static const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  const std::uint64_t first = address / page * page;
  mprotect(reinterpret_cast<void*>(first), address + bytes - first, rights);
}

}  // namespace

ManagedGuard::Allocations::iterator ManagedGuard::find(std::uint64_t address) {
  auto found = allocations_.upper_bound(address);
  if (found == allocations_.begin()) return allocations_.end();
  --found;
  return address - found->first < found->second.bytes ? found : allocations_.end();
}

void ManagedGuard::open(Allocations::iterator allocation) {
  if (allocation == allocations_.end()) return;
  protect(allocation->first, allocation->second.bytes, PROT_READ | PROT_WRITE);
  allocation->second.closed = false;
  stale_ = true;
}

template <class Which>
void ManagedGuard::forget(Which which) {
  for (auto allocation = allocations_.begin(); allocation != allocations_.end();) {
    const auto current = allocation++;
    if (!which(current->second)) continue;
    if (current->second.closed) open(current);
    allocations_.erase(current);
  }
}

// Pages are opened before they are freed, since their addresses may pass to someone else at once.
void ManagedGuard::before(const Call& call) {
  const std::lock_guard lock(mutex_);
  if (call.action == Action::free || call.action == Action::free_async) {
    open(allocations_.find(call.target));
    allocations_.erase(call.target);
  } else if (call.action == Action::end_context) {
    forget([](const Allocation& /*any*/) { return true; });
  } else if (call.action == Action::unload_library) {
    forget([&](const Allocation& allocation) { return allocation.library == call.source; });
  } else if (call.action == Action::copy || call.action == Action::fill) {  // the driver may do these with the CPU
    open(find(call.target));
    open(find(call.source));
  }
}

void ManagedGuard::after(const Call& call, bool succeeded) {
  const std::lock_guard lock(mutex_);
  if (!succeeded && call.action != Action::end_capture) return;  // a capture that failed is over too
  const auto add = [&](const Allocation& allocation) {
    open(allocations_.insert_or_assign(call.made(), allocation).first);
  };
  // New memory stays open for now: on a board it may or may not fault before the next launch or synchronize.
  switch (call.action) {
    case Action::allocate_managed: return add({call.bytes, call.option});
    case Action::allocate_async:
      if (call.pool_kind == PoolKind::managed) add({call.bytes, CU_MEM_ATTACH_GLOBAL});
      return;
    case Action::find_managed_variable:
      if (call.out == nullptr) return;
      return add({*static_cast<const std::uint64_t*>(call.second_out), CU_MEM_ATTACH_GLOBAL, call.source});
    case Action::attach: attach(call); break;
    case Action::destroy_stream: detach_from(call.stream); break;
    default: break;
  }

  const bool launches = call.action == Action::launch || call.action == Action::launch_cooperative;
  const bool moves_managed_memory =
      is_work(call.action) && (find(call.target) != allocations_.end() || find(call.source) != allocations_.end());
  if (!allocations_.empty() && (launches || moves_managed_memory)) order_.add_work(call.stream);
  order_.observe(call);
  if (is_work(call.action) || call.action == Action::attach || call.action == Action::free ||
      call.action >= Action::finish_stream) {
    update_pages();
  }
}

void ManagedGuard::attach(const Call& call) {
  const auto found = find(call.target);
  if (found == allocations_.end()) return;
  found->second.pending = Attach{{call.option, call.stream}, order_.end_of(call.stream)};
  stale_ = true;
}

void ManagedGuard::detach_from(StreamId stream) {
  for (auto& [address, allocation] : allocations_) {
    const Owner last = allocation.pending ? allocation.pending->owner : allocation.owner;
    if (last.scope != CU_MEM_ATTACH_SINGLE || last.stream != stream) continue;
    allocation.pending = Attach{{allocation.first_scope}, order_.end_of(stream)};
    stale_ = true;
  }
}

bool ManagedGuard::off_limits(Allocation& allocation) const {
  if (allocation.pending && order_.has_passed(allocation.pending->takes_effect)) {
    allocation.owner = allocation.pending->owner;
    allocation.pending.reset();
  }
  const auto is_busy = [&](const Owner& owner) {
    if (owner.scope == CU_MEM_ATTACH_SINGLE) return busy_.count(owner.stream) != 0;
    return owner.scope != CU_MEM_ATTACH_HOST && !busy_.empty();
  };
  return is_busy(allocation.owner) || (allocation.pending && is_busy(allocation.pending->owner));
}

void ManagedGuard::update_pages() {
  std::set<StreamId> busy = order_.busy_streams();
  if (busy == busy_ && !stale_) return;
  busy_ = std::move(busy);
  stale_ = false;
  for (auto& [address, allocation] : allocations_) {
    const bool closed = off_limits(allocation);
    if (closed != allocation.closed) protect(address, allocation.bytes, closed ? PROT_NONE : PROT_READ | PROT_WRITE);
    if (closed && !allocation.closed) ++closings_;
    allocation.closed = closed;
    stale_ = stale_ || allocation.pending.has_value();
  }
}

std::optional<ManagedGuard::Touch> ManagedGuard::explain(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto found = find(address);
  if (found == allocations_.end()) return std::nullopt;
  const Allocation& allocation = found->second;
  // If we opened the page for this very fault, and it comes again, someone else has closed it: a real Jetson, say.
  thread_local std::pair<std::uint64_t, std::uint64_t> last_fault;
  const std::pair fault{address, closings_};
  if (std::exchange(last_fault, fault) == fault && !allocation.closed) return std::nullopt;
  return Touch{address - found->first, allocation.bytes, allocation.closed,
               allocation.owner.scope == CU_MEM_ATTACH_SINGLE};
}

void ManagedGuard::let_through(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  open(find(address));
}

}  // namespace shakedown
