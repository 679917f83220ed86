// Without concurrent managed access, the host must keep off managed memory that the GPU may be using. This takes the
// host's rights to those pages away for that time.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "inject/call.hpp"
#include "inject/stream_order.hpp"

namespace shakedown {

class ManagedGuard {
 public:
  void before(const Call& call);
  void after(const Call& call, bool succeeded);

  struct Touch {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;  // of the allocation
    bool forbidden = false;   // if not, the page was closed for a neighbour that shares it
    bool attached = false;    // to one stream
  };
  // For a fault at `address`. Nothing, if that is none of our business.
  std::optional<Touch> explain(std::uint64_t address);
  void let_through(std::uint64_t address);  // until the next launch or synchronize

 private:
  struct Owner {
    int scope = 0;  // a CUmemAttach_flags
    StreamId stream = 0;
  };
  struct Attach {
    Owner owner;
    StreamOrder::Point takes_effect;
  };
  struct Allocation {
    std::uint64_t bytes = 0;
    int first_scope = 0;
    std::uint64_t library = 0;  // of a __managed__ variable
    Owner owner{first_scope};
    std::optional<Attach> pending = {};
    bool closed = false;
  };
  using Allocations = std::map<std::uint64_t, Allocation>;

  Allocations::iterator find(std::uint64_t address);
  void open(Allocations::iterator allocation);
  template <class Which>
  void forget(Which which);
  void attach(const Call& call);
  void detach_from(StreamId stream);
  bool off_limits(Allocation& allocation) const;
  void update_pages();

  std::mutex mutex_;
  StreamOrder order_;
  Allocations allocations_;
  std::set<StreamId> busy_;
  std::uint64_t closings_ = 0;
  bool stale_ = false;  // pages may be out of step, though `busy_` is not
};

}  // namespace shakedown
