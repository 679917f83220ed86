#include "inject/context_tracker.hpp"

#include <utility>

namespace shakedown::inject {

ContextTracker::ContextTracker(Dispatcher& dispatcher, Journal& journal) {
  dispatcher.after_success<RetainContext>([this, &journal](const RetainContext& /*retain*/) {
    ++references_;
    if (!std::exchange(made_a_context_, true)) journal.add({JournalEntry::Kind::context});
  });
  dispatcher.before<ReleaseContext>([this](ReleaseContext& release, const Call& /*call*/) {
    release.frees_memory = release.resets || references_ <= 1;
  });
  dispatcher.after_success<ReleaseContext>([this](const ReleaseContext& release) {
    if (!release.resets && references_ > 0) --references_;
  });
}

}  // namespace shakedown::inject
