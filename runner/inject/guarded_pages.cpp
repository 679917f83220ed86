#include "inject/guarded_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace shakedown::inject {

GuardedPages::GuardedPages() : page_size_(sysconf(_SC_PAGESIZE)) {}

GuardedPages::~GuardedPages() {
  for (Region* region = newest_; region != nullptr;) delete std::exchange(region, region->next);
}

GuardedPages::Region& GuardedPages::add(Address start, std::uint64_t bytes) {
  if (spare_.empty()) {
    auto* fresh = new Region;
    fresh->next = newest_;
    newest_ = fresh;
    spare_.push_back(fresh);
  }
  Region& region = *spare_.back();
  spare_.pop_back();
  region.start = start;
  region.bytes = bytes;
  open(region);  // a neighbour may have closed its first or last page
  return region;
}

void GuardedPages::remove(Region& region) {
  region.forbidden = false;
  open(region);
  region.bytes = 0;
  spare_.push_back(&region);
}

bool GuardedPages::update() {
  for (Region* region = newest_; region != nullptr; region = region->next) {
    if (region->closed && !region->forbidden) open(*region);
    region->faults_since_update = 0;
  }
  const bool any_was_opened = opened_.exchange(false);
  bool all_closed = true;
  for (Region* region = newest_; region != nullptr; region = region->next) {
    const bool shares_a_page = region->start % page_size_ != 0 || region->bytes % page_size_ != 0;
    const bool may_be_open = !region->closed || (any_was_opened && shares_a_page);
    if (!region->forbidden || !may_be_open) continue;
    region->closed = true;
    all_closed = protect(*region, PROT_NONE) && all_closed;
  }
  return all_closed;
}

GuardedPages::Region* GuardedPages::find(Address address) const {
  for (Region* region = newest_; region != nullptr; region = region->next) {
    // The start is read twice, in case another thread reuses the region in between.
    const Address start = region->start;
    if (address - start < region->bytes && start == region->start) return region;
  }
  return nullptr;
}

void GuardedPages::open(Region& region) {
  protect(region, PROT_READ | PROT_WRITE);  // this fails only for pages that are gone, and so need no opening
  region.closed = false;
  opened_ = true;
}

bool GuardedPages::protect(const Region& region, int rights) const {
  const Address start = region.start;
  const Address first_page = start / page_size_ * page_size_;
  return mprotect(reinterpret_cast<void*>(first_page), start + region.bytes - first_page, rights) == 0;
}

}  // namespace shakedown::inject
