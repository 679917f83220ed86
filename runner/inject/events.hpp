// What a driver call does, as plain data. Many calls make the same kind of event: there are fifteen ways to copy.
// A pointer in an event is the place where the driver puts a result, so it can be read only once the call has
// succeeded.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include <shakedown/facts.hpp>

namespace shakedown::inject {

using Address = std::uint64_t;
using Handle = std::uint64_t;

// A stream's handle. The legacy default stream is always 1, and each thread's own default stream has a unique number.
using StreamId = std::uint64_t;
inline constexpr StreamId legacy_stream = 1;

enum class PoolKind { device, host, host_numa, managed };
inline bool is_on_host(std::optional<PoolKind> kind) { return kind == PoolKind::host || kind == PoolKind::host_numa; }

// Which work keeps the CPU away from managed memory: that of any stream, of none, or of one stream.
enum class AttachScope { global, host, stream };

struct QueryAttribute {
  Attribute attribute;
  int* answer;
};
struct QueryMemory {
  std::uint64_t* total;
  std::uint64_t* free;  // either may be null
};
struct QueryPeerAccess {
  int* answer;
};

struct RetainContext {};
struct ReleaseContext {
  bool resets = false;
  bool frees_memory = false;  // ContextTracker sets this, for a reset or the last release
};

struct LoadCode {
  const void* image;
};
struct UnloadCode {
  Handle library;  // or a module
};
struct SetFunctionAttribute {
  Handle function;
  int attribute;  // a CUfunction_attribute
  int value;
};

struct Allocate {
  enum class Kind { device, pinned, managed, pool };
  Kind kind;
  const Address* address;  // or the handle that cuMemCreate makes
  std::uint64_t bytes;
  AttachScope scope = AttachScope::global;
  Handle pool = 0;                         // 0 for the device's current pool
  std::optional<PoolKind> pool_kind = {};  // PoolTracker sets this
  bool fits = true;                        // MemoryLedger sets this

  bool is_managed() const { return kind == Kind::managed || pool_kind == PoolKind::managed; }
};
struct Free {
  Address address;
  bool waits_for_device;
  std::uint64_t bytes = 0;  // MemoryLedger sets this
};
// Gets the address of a __managed__ variable.
struct FindManagedVariable {
  Handle library;
  const Address* address;
  const std::uint64_t* bytes;  // either may be null
};
// Creates a pool, or gets a default one.
struct OpenPool {
  PoolKind kind;
  const Handle* pool;
  bool shareable = false;
};
struct Advise {
  int advice;  // a CUmem_advise
  bool names_a_gpu;
};
struct Attach {
  StreamId stream;
  Address address;
  AttachScope scope;
};

struct Launch {
  StreamId stream;
  Handle function = 0;  // 0 for a graph
  bool cooperative = false;
  bool clusters = false;
};
struct Copy {
  StreamId stream;
  Address to;  // 0 for a CUDA array
  Address from;
  bool blocks_host;
  std::optional<PoolKind> pool_kind = {};  // PoolTracker sets this, if either side lies in a host pool
};
struct Fill {
  StreamId stream;
  Address address;
};

struct CreateStream {
  const StreamId* stream;
  bool waits_for_legacy;
};
struct DestroyStream {
  StreamId stream;
};
struct RecordEvent {
  StreamId stream;
  Handle event;
};
struct WaitForEvent {
  StreamId stream;
  Handle event;
};
struct DestroyEvent {
  Handle event;
};
struct BeginCapture {
  StreamId stream;
};
struct EndCapture {
  StreamId stream;
};

// A synchronize, or a query, which succeeds only if the work has finished.
struct FinishStream {
  StreamId stream;
};
struct FinishEvent {
  Handle event;
};
struct FinishDevice {};

// The first alternative is for a call that has no decoder. Handlers know such a call by its name alone.
using Event = std::variant<std::monostate, QueryAttribute, QueryMemory, QueryPeerAccess, RetainContext, ReleaseContext,
                           LoadCode, UnloadCode, SetFunctionAttribute, Allocate, Free, FindManagedVariable, OpenPool,
                           Advise, Attach, Launch, Copy, Fill, CreateStream, DestroyStream, RecordEvent, WaitForEvent,
                           DestroyEvent, BeginCapture, EndCapture, FinishStream, FinishEvent, FinishDevice>;

// The place of the event type E among the alternatives of Event.
template <class E>
inline constexpr std::size_t event_index = Event(E{}).index();

}  // namespace shakedown::inject
