#include "inject/emulator.hpp"

#include <utility>

#include "inject/answer_changer.hpp"
#include "inject/error_injector.hpp"
#include "inject/image_checker.hpp"

namespace shakedown::inject {

// Hooks run in the order in which they are added, so the handlers that add to an event come before those that read it.
Emulator::Emulator(Settings settings, Journal& journal) : settings_(std::move(settings)) {
  if (settings_.audit || settings_.board) {
    contexts_.emplace(dispatcher_, journal);
    pools_.emplace(dispatcher_);
    features_.emplace(dispatcher_, journal);
  }
  if (settings_.audit) {
    watch_for_audit(journal);
    return;
  }
  if (settings_.board) emulate(*settings_.board, journal);
  if (settings_.error) inject_error(dispatcher_, *settings_.error, journal);
}

void Emulator::watch_for_audit(Journal& journal) {
  features_->record_uses();
  guard_.emplace(dispatcher_, /*board=*/nullptr, journal);
  record_calls(dispatcher_, journal);
}

void Emulator::emulate(const DeviceFacts& board, Journal& journal) {
  if (limit_on(board, Limit::memory)) ledger_.emplace(dispatcher_, board);
  features_->refuse_as(board);
  if (host_access_feature().is_refused_by(board)) guard_.emplace(dispatcher_, &board, journal);
  change_answers(dispatcher_, board, journal);
  check_kernel_images(dispatcher_, board, journal);
}

}  // namespace shakedown::inject
