// Stands between a program and the driver. As a board, it changes answers and refuses calls. For an audit, it only
// records what the program uses. It knows nothing of CUPTI.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include <shakedown/facts.hpp>

#include "inject/managed_guard.hpp"
#include "inject/signature.hpp"
#include "protocol/journal.hpp"

namespace shakedown {

class Emulator {
 public:
  // With no board it audits. It calls `need_frequent_calls` once it must see those too.
  Emulator(std::optional<DeviceFacts> board, Journal& journal, std::function<void()> need_frequent_calls);

  struct Pending {
    Call call;
    int refused_with = 0;
  };
  Pending enter(const Signature& signature, void* arguments);
  void leave(const Pending& pending, int& status);

 private:
  struct Allocation {
    std::uint64_t bytes = 0;
    PoolKind pool_kind = PoolKind::device;
    bool takes_board_memory = false;
  };

  void complete(Call& call);
  int decide(const Call& call);
  bool is_exempt(const Call& call);
  void keep_books(const Call& call);
  void change_answer(const Call& call);
  void check_code(const Call& call);
  bool on_fault(std::uint64_t address);

  std::optional<DeviceFacts> board_;
  Journal& journal_;
  std::function<void()> need_frequent_calls_;
  bool guarding_;
  ManagedGuard guard_;
  std::once_flag watching_;
  std::atomic<bool> explained_{false};

  std::mutex mutex_;
  std::map<std::uint64_t, PoolKind> pools_;
  std::map<std::uint64_t, Allocation> allocations_;
  std::uint64_t bytes_held_ = 0;
  std::set<std::uint64_t> exempt_functions_;
  int context_references_ = 0;
  bool counted_context_ = false;
};

}  // namespace shakedown
