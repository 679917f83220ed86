#include "inject/feature_watcher.hpp"

#include <algorithm>
#include <utility>

#include "inject/conditions.hpp"
#include "inject/loaded_code.hpp"

namespace shakedown::inject {
namespace {

Handle kernel_of(const Event& event) {
  if (const auto* launch = std::get_if<Launch>(&event)) return launch->function;
  if (const auto* set = std::get_if<SetFunctionAttribute>(&event)) return set->function;
  return 0;
}

}  // namespace

FeatureWatcher::FeatureWatcher(Dispatcher& dispatcher, Journal& journal) : dispatcher_(dispatcher), journal_(journal) {
  // The handle of a kernel that is unloaded may pass to one of the program's own.
  dispatcher.after_success<UnloadCode>([this](const UnloadCode& /*unload*/) { exempt_kernels_.clear(); });
}

void FeatureWatcher::refuse_as(const DeviceFacts& board) {
  for (const Feature& feature : feature_table()) {
    if (!feature.is_refused_by(board)) continue;
    watch(feature, board, [this, &feature, alternative = feature.alternative_on(board)](Call& call) {
      if (std::exchange(call.judged, true)) return;  // by an earlier row
      const bool postponed = feature.error.number == 0;
      if (!postponed) call.cancel(feature.error.number);
      journal_.add({postponed ? JournalEntry::Kind::postponed : JournalEntry::Kind::refused,
                    std::string(feature.name()), std::string(call.type->plain_name), alternative});
    });
  }
}

void FeatureWatcher::record_uses() {
  static const DeviceFacts& no_board = *new DeviceFacts;  // never freed: calls still come during exit
  for (const Feature& feature : feature_table()) {
    if (!std::holds_alternative<Capability>(feature.needs)) continue;
    watch(feature, no_board, [this, &feature](const Call& call) {
      journal_.add({JournalEntry::Kind::used, std::string(feature.name()), std::string(call.type->plain_name)});
    });
  }
}

void FeatureWatcher::watch(const Feature& feature, const DeviceFacts& board, std::function<void(Call&)> react) {
  const auto is_named = [&calls = feature.calls.driver](const CallType& type) {
    return std::find(calls.begin(), calls.end(), type.name) != calls.end();
  };
  dispatcher_.add({is_named, [this, &feature, &board, react = std::move(react)](Call& call) {
                     if (holds(feature.condition, call.event, board) && !is_exempt(call.event)) react(call);
                   }});
}

// NVIDIA's libraries are exempt from the limits on a kernel, because they pick kernels for the real GPU. On the board
// they would pick others. Their allocations still count.
bool FeatureWatcher::is_exempt(const Event& event) {
  const Handle kernel = kernel_of(event);
  if (kernel == 0) return false;
  if (exempt_kernels_.count(kernel) != 0) return true;  // cuBLAS launches so often that unwinding each time would show
  if (!called_by_nvidia_library()) return false;
  exempt_kernels_.insert(kernel);
  return true;
}

}  // namespace shakedown::inject
