// The pages of managed memory, which can be closed to the CPU. A signal handler can look them up and open them.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "inject/events.hpp"

namespace shakedown::inject {

class GuardedPages {
 public:
  // One allocation. Small ones share their pages with their neighbours.
  struct Region {
    std::atomic<Address> start{0};
    std::atomic<std::uint64_t> bytes{0};  // 0 while the region is spare
    std::atomic<bool> forbidden{false};   // the CPU must keep off it
    std::atomic<bool> attached{false};    // to one stream
    std::atomic<bool> closed{false};      // it may be open though it is forbidden, to let the driver through
    std::atomic<int> faults_since_update{0};
    Region* next = nullptr;
  };

  GuardedPages();
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages();

  // One thread at a time may call these three.
  Region& add(Address start, std::uint64_t bytes);
  void remove(Region& region);
  // Closes the regions that are forbidden, and opens the others. Returns false if the system refused to close one.
  bool update();

  // These three are safe in a signal handler.
  Region* find(Address address) const;  // null if it lies in none
  void open(Region& region);
  bool was_opened_since_update() const { return opened_; }

 private:
  bool protect(const Region& region, int rights) const;

  const std::uint64_t page_size_;
  // Regions are reused and never freed, so that a signal handler can walk the list at any moment.
  std::atomic<Region*> newest_{nullptr};
  std::vector<Region*> spare_;
  std::atomic<bool> opened_{false};
};

}  // namespace shakedown::inject
