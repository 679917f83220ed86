// A driver call and its arguments as plain data.
#pragma once

#include <cstdint>
#include <string_view>

namespace shakedown {

enum class Action {
  ask_attribute,
  ask_total_memory,
  ask_free_memory,
  ask_peer,
  retain_context,
  release_context,
  end_context,
  load_code,
  unload_library,
  set_function_attribute,

  allocate,
  allocate_pinned,
  allocate_managed,
  allocate_async,
  allocate_physical,
  find_managed_variable,
  free,
  free_async,

  create_pool,
  find_pool,
  share_pool,
  use_graph_pool,
  use_virtual_memory,
  map_host_memory,
  share_memory,
  enable_peer,
  prefetch,
  advise,
  attach,

  launch,
  launch_cooperative,
  copy,
  fill,

  create_stream,
  destroy_stream,
  record_event,
  wait_for_event,
  destroy_event,
  begin_capture,
  end_capture,
  finish_stream,  // a synchronize, or a query that says "done"
  finish_event,
  finish_device,
};

enum class PoolKind { device, host, host_numa, managed };

// The default streams have the numbers that CUDA gives them, but each thread's own has a number of its own.
using StreamId = std::uint64_t;
inline constexpr StreamId legacy_stream = 1;

struct Call {
  std::string_view name;  // with no version suffix
  Action action = Action::finish_device;

  std::uint64_t target = 0;  // an address, or a handle
  std::uint64_t source = 0;
  std::uint64_t bytes = 0;
  std::uint64_t event = 0;
  std::uint64_t pool = 0;
  std::uint64_t function = 0;
  StreamId stream = legacy_stream;
  int option = 0;  // an attribute, a kind of advice, or flags
  int value = 0;
  const void* image = nullptr;
  void* out = nullptr;
  void* second_out = nullptr;

  PoolKind pool_kind = PoolKind::device;  // for a copy: of the host pool that it touches, if it does
  bool shareable = false;
  bool names_a_gpu = false;
  bool in_clusters = false;
  bool blocks_host = false;

  std::uint64_t made() const { return out == nullptr ? 0 : *static_cast<const std::uint64_t*>(out); }
};

inline bool is_work(Action action) { return action >= Action::launch && action <= Action::fill; }
inline bool is_allocation(Action action) { return action >= Action::allocate && action <= Action::allocate_physical; }

}  // namespace shakedown
