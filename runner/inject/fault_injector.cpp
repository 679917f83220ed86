#include "inject/fault_injector.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;

// How many calls deep this thread is, and at which depth the fault struck, or a call was spoiled for it.
thread_local int depth = 0;
thread_local int struck_at = 0;
thread_local int spoiled_at = 0;

}  // namespace

void FaultInjector::enter(std::string_view name, const Signature* signature, void* arguments) {
  ++depth;
  const bool work = signature != nullptr && is_work(signature->action());
  if (!fault_) {
    if (depth == 1 && !returns_no_status(name) && !is_runtimes_own(name))
      journal_.add({Kind::called, "", std::string(name)});
    if (work && signature->action() != Action::fill) journal_.add({Kind::queued, "", std::string(name)});
    return;
  }

  if (name == fault_->call && journal_.add({Kind::reached}) == fault_->occurrence) {
    struck_at = depth;
    if (!fault_->drop) journal_.add({Kind::injected});
  }
  const bool allocates = signature != nullptr && is_allocation(signature->action());
  const bool must_have_no_effect = work || (allocates && !fault_->drop);
  if (struck_at == 0 || !must_have_no_effect) return;
  signature->spoil(arguments);
  spoiled_at = depth;
  if (fault_->drop) journal_.add({Kind::injected});
}

void FaultInjector::leave(int* status) {
  if (depth == 0) return;  // the call that loaded this library
  if (depth == spoiled_at) {
    *status = fault_->drop ? 0 : injected_status;  // a launch with <<< >>> has no status but the driver's
    spoiled_at = 0;
  }
  if (depth == struck_at) {
    if (!fault_->drop) *status = injected_status;
    struck_at = 0;
  }
  --depth;
}

}  // namespace shakedown
