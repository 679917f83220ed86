#include "inject/emulator.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include <shakedown/output_file.hpp>
#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

#include "board/kernel_images.hpp"
#include "board/limits.hpp"
#include "inject/callers.hpp"
#include "inject/rules.hpp"
#include "inject/segfault_watch.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;

constexpr const char* host_touch = "a host access to managed memory";

std::string where_it_was_touched(const std::vector<Place>& places) {
  const auto found = std::find_if(places.begin(), places.end(), [](const Place& place) {
    return !place.file.empty() && !place.is_in("libc.") && !place.is_in("linux-vdso");
  });
  if (found == places.end()) return "";
  return format("  To find the line: addr2line -Cfie {} {:#x}\n", found->file, found->offset);
}

std::string touch_explanation(const std::string& board, const ManagedGuard::Touch& touch) {
  return format(
      "shakedown: the host touched managed memory while the GPU may be using it: byte {} of an allocation of {}.\n"
      "  On {} this is a segmentation fault, since it lacks concurrent_managed_access.\n  {}\n",
      touch.offset, touch.bytes, board,
      touch.attached
          ? "The memory is attached to a stream, and that stream has not been synchronized since its last work."
          : "From any launch to the next synchronize, all managed memory is the GPU's, even if no kernel uses it.");
}

}  // namespace

Emulator::Emulator(std::optional<DeviceFacts> board, Journal& journal, std::function<void()> need_frequent_calls)
    : board_(std::move(board)),
      journal_(journal),
      need_frequent_calls_(std::move(need_frequent_calls)),
      guarding_(!board_ || lacks(*board_, Capability::concurrent_managed_access)) {}

Emulator::Pending Emulator::enter(const Signature& signature, void* arguments) {
  Pending pending{signature.read(arguments)};
  if (pending.call.action == Action::find_managed_variable && pending.call.second_out == nullptr) {
    thread_local std::uint64_t size = 0;  // the guard needs it, and cudart doesn't ask
    signature.send_second_result_to(pending.call.second_out = &size, arguments);
  }
  complete(pending.call);
  pending.refused_with = decide(pending.call);
  if (pending.refused_with != 0) signature.spoil(arguments);
  if (guarding_) guard_.before(pending.call);
  return pending;
}

void Emulator::leave(const Pending& pending, int& status) {
  const Call& call = pending.call;
  if (pending.refused_with != 0) status = pending.refused_with;
  if (guarding_) guard_.after(call, status == 0);
  if (status != 0) return;
  keep_books(call);
  if (board_) change_answer(call);
  if (board_ && call.action == Action::load_code) check_code(call);

  const bool managed = call.action == Action::allocate_managed || call.action == Action::find_managed_variable ||
                       (call.action == Action::allocate_async && call.pool_kind == PoolKind::managed);
  if (managed && guarding_) {
    std::call_once(watching_, [&] {
      callers();  // its first use loads a library, which a signal handler must not
      watch_segmentation_faults([this](std::uint64_t address) { return on_fault(address); });
      need_frequent_calls_();
    });
  }
  if (guarding_ && is_work(call.action)) keep_watching_segmentation_faults();
}

// Adds what the arguments alone don't tell. What is freed leaves the books now, before its address can be reused.
void Emulator::complete(Call& call) {
  const std::lock_guard lock(mutex_);
  if (call.action == Action::allocate_async && pools_.count(call.pool) != 0) call.pool_kind = pools_[call.pool];
  if (call.action == Action::release_context && --context_references_ <= 0) call.action = Action::end_context;
  if (call.action == Action::end_context) {
    allocations_.clear();
    bytes_held_ = 0;
  }
  if (call.action == Action::free || call.action == Action::free_async) {
    const auto freed = allocations_.extract(call.target);
    if (freed && freed.mapped().takes_board_memory) bytes_held_ -= freed.mapped().bytes;
  }
  if (call.action != Action::copy) return;
  for (const std::uint64_t address : {call.target, call.source}) {
    auto found = allocations_.upper_bound(address);
    if (found == allocations_.begin()) continue;
    const auto& [start, allocation] = *--found;
    const bool on_host = allocation.pool_kind == PoolKind::host || allocation.pool_kind == PoolKind::host_numa;
    if (on_host && address - start < allocation.bytes) call.pool_kind = allocation.pool_kind;
  }
}

int Emulator::decide(const Call& call) {
  if (!board_) {
    for (const Capability capability : capabilities_used(call)) {
      if (!is_exempt(call)) journal_.add({Kind::used, std::string(row_of(capability).name), std::string(call.name)});
    }
    return 0;
  }
  std::unique_lock lock(mutex_);
  const std::uint64_t held = bytes_held_;
  lock.unlock();
  if (call.in_clusters && is_exempt(call)) return 0;  // first, since cuBLAS makes these all the time
  const std::optional<Refusal> refusal = refusal_of(call, *board_, held);
  if (!refusal || is_exempt(call)) return 0;
  if (refusal->error == 0) need_frequent_calls_();
  journal_.add({refusal->error != 0 ? Kind::refused : Kind::postponed, refusal->lacking, std::string(call.name),
                refusal->alternative});
  return refusal->error;
}

// Only the shape of a kernel is excused. Memory is as short for a library as for anyone.
bool Emulator::is_exempt(const Call& call) {
  if (call.function == 0) return false;
  std::unique_lock lock(mutex_);
  if (exempt_functions_.count(call.function) != 0) return true;
  lock.unlock();  // looking takes the loader's lock
  if (!called_by_nvidia_library()) return false;
  lock.lock();
  exempt_functions_.insert(call.function);
  return true;
}

void Emulator::keep_books(const Call& call) {
  const std::lock_guard lock(mutex_);
  if (call.action == Action::create_pool || call.action == Action::find_pool) pools_[call.made()] = call.pool_kind;
  if (call.action == Action::retain_context) {
    context_references_ = std::max(context_references_, 0) + 1;
    if (!std::exchange(counted_context_, true)) journal_.add({Kind::context});
  }
  if (!is_allocation(call.action)) return;
  const bool counts = board_ && takes_board_memory(call, *board_);
  Allocation& entry = allocations_[call.made()];
  if (entry.takes_board_memory) bytes_held_ -= entry.bytes;  // it was freed in a way that we don't see, as by a graph
  entry = {call.bytes, call.pool_kind, counts};
  if (counts) bytes_held_ += call.bytes;
}

void Emulator::change_answer(const Call& call) {
  const auto change = [&](std::string_view subject, auto& answer, auto told, auto text) {
    if (answer == told) return;
    journal_.add({Kind::changed, std::string(subject), "", format("{}, not {}", text(told), text(answer))});
    answer = told;
  };
  const auto number = [](int value) { return std::to_string(value); };

  if (call.action == Action::ask_attribute) {
    int& answer = *static_cast<int*>(call.out);
    const auto attribute = static_cast<Attribute>(call.option);
    const int told = answer_as(*board_, attribute, answer);
    if (told != answer && !called_by_nvidia_library()) change(name_of(attribute), answer, told, number);
  } else if (call.action == Action::ask_peer && lacks(*board_, Capability::peer_access)) {
    change("peer_access", *static_cast<int*>(call.out), 0, number);
  } else if (call.action == Action::ask_total_memory || call.action == Action::ask_free_memory) {
    const bool with_free = call.action == Action::ask_free_memory;
    if (auto* total = static_cast<std::uint64_t*>(with_free ? call.second_out : call.out)) {
      change("memory", *total, memory_as(*board_, *total), size_text);
    }
    if (!with_free || call.out == nullptr || board_->memory_bytes == 0) return;
    const std::lock_guard lock(mutex_);
    auto& free = *static_cast<std::uint64_t*>(call.out);
    free = std::min(free, board_->memory_bytes - std::min(bytes_held_, board_->memory_bytes));
  }
}

void Emulator::check_code(const Call& call) {
  const std::vector<KernelImage> images = kernel_images(call.image);
  if (can_load_any(*board_, images)) return;
  const Place place = place_of(call.image);
  if (is_nvidia_library(place) || called_by_nvidia_library()) return;
  std::vector<std::string> names;
  for (const KernelImage& image : images) {
    if (!contains(names, image.name())) names.push_back(image.name());
  }
  journal_.add({Kind::no_code, place.file.empty() ? "code in memory" : place.file, "", join(names, ", ")});
}

bool Emulator::on_fault(std::uint64_t address) {
  const std::optional<ManagedGuard::Touch> touch = guard_.explain(address);
  if (!touch) return false;
  const std::vector<Place> places = touch->forbidden ? callers() : std::vector<Place>{};
  // The driver itself may touch it, and so may a stream's host function, which runs on the driver's thread.
  const auto in_driver = [](const Place& place) { return place.is_in("libcuda."); };
  const bool breach = touch->forbidden && std::none_of(places.begin(), places.end(), in_driver);
  const std::string capability(row_of(Capability::concurrent_managed_access).name);
  if (breach && board_) {
    if (explained_.exchange(true)) return false;
    journal_.add({Kind::refused, capability, host_touch,
                  "synchronize first, or attach the memory to an idle stream, as in managedAllocation"});
    write_all(STDERR_FILENO, touch_explanation(board_->name, *touch) + where_it_was_touched(places));
    return false;
  }
  if (breach) journal_.add({Kind::used, capability, host_touch});
  guard_.let_through(address);
  return true;
}

}  // namespace shakedown
