#include "inject/pool_tracker.hpp"

#include "inject/address_map.hpp"

namespace shakedown::inject {

PoolTracker::PoolTracker(Dispatcher& dispatcher) {
  dispatcher.after_success<OpenPool>([this](const OpenPool& open) { pools_[*open.pool] = open.kind; });

  dispatcher.before<Allocate>([this](Allocate& allocate, const Call& /*call*/) {
    if (allocate.kind != Allocate::Kind::pool) return;
    const auto known = pools_.find(allocate.pool);
    allocate.pool_kind = known != pools_.end() ? known->second : PoolKind::device;
  });
  dispatcher.after_success<Allocate>([this](const Allocate& allocate) {
    if (is_on_host(allocate.pool_kind)) host_allocations_[*allocate.address] = {allocate.bytes, *allocate.pool_kind};
  });
  dispatcher.before<Free>([this](const Free& free, const Call& /*call*/) { host_allocations_.erase(free.address); });
  dispatcher.after_success<ReleaseContext>([this](const ReleaseContext& release) {
    if (release.frees_memory) host_allocations_.clear();
  });

  // This only adds to a copy's event, so it leaves turning the callbacks on to the handlers that read the event.
  const auto find_host_pool = [this](Copy& copy, const Call& /*call*/) {
    for (const Address address : {copy.to, copy.from}) {
      if (const HostAllocation* found = allocation_at(host_allocations_, address)) copy.pool_kind = found->kind;
    }
  };
  dispatcher.before<Copy>(find_host_pool, Timing::on_demand);
}

}  // namespace shakedown::inject
