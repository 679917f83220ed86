// Advice, prefetches and attachment. The simulated GPU has no pages to move, so it checks these calls, keeps their
// place in the stream, and remembers what they said.
#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "runtime/devices.hpp"
#include "runtime/memory.hpp"
#include "runtime/streams.hpp"

namespace shakedown::sim::runtime {
namespace {

constexpr std::size_t page_bytes = 4096;

struct Page {
  bool read_mostly = false;
  int preferred = cudaInvalidDeviceId, prefetched = cudaInvalidDeviceId;
  std::uint64_t accessed_by = 0;  // bit 0 is the host, and bit 1 is GPU 0
};

struct Pages {
  Page *first, *past_last;
  Page* begin() const { return first; }
  Page* end() const { return past_last; }
};

const Allocation& managed_allocation(const void* pointer, std::size_t bytes) {
  const Allocation& allocation = given(allocation_for(pointer, bytes));
  require(allocation.kind == MemoryKind::managed);
  return allocation;
}

Pages pages_of(const void* pointer, std::size_t bytes) {
  require(bytes > 0);
  const Allocation& allocation = managed_allocation(pointer, bytes);
  std::vector<Page>& pages = lasting<std::map<Address, std::vector<Page>>>()[allocation.address];
  pages.resize(round_up(allocation.size, page_bytes) / page_bytes);
  const std::size_t offset = reinterpret_cast<Address>(pointer) - allocation.address;
  return {&pages[offset / page_bytes], &pages[(offset + bytes - 1) / page_bytes] + 1};
}

// A GPU's number, or cudaCpuDeviceId.
int processor_of(cudaMemLocation location) {
  require(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent);
  if (location.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  gpu_state(location.id);
  return location.id;
}

std::uint64_t processor_bit(int processor) { return std::uint64_t{1} << (processor + 1); }

void advise(Page& page, cudaMemoryAdvise advice, cudaMemLocation location) {
  switch (advice) {
    case cudaMemAdviseSetReadMostly: page.read_mostly = true; break;
    case cudaMemAdviseUnsetReadMostly: page.read_mostly = false; break;
    case cudaMemAdviseSetPreferredLocation: page.preferred = processor_of(location); break;
    case cudaMemAdviseUnsetPreferredLocation: page.preferred = cudaInvalidDeviceId; break;
    case cudaMemAdviseSetAccessedBy: page.accessed_by |= processor_bit(processor_of(location)); break;
    case cudaMemAdviseUnsetAccessedBy: page.accessed_by &= ~processor_bit(processor_of(location)); break;
    default: refuse(cudaErrorInvalidValue);
  }
}

Page common_to(Pages pages) {
  Page common = *pages.first;
  for (const Page& page : pages) {
    common.read_mostly &= page.read_mostly;
    common.accessed_by &= page.accessed_by;
    if (page.preferred != common.preferred) common.preferred = cudaInvalidDeviceId;
    if (page.prefetched != common.prefetched) common.prefetched = cudaInvalidDeviceId;
  }
  return common;
}

void read_range(int* values, std::size_t count, cudaMemRangeAttribute attribute, const Page& range) {
  require(count == 1 || attribute == cudaMemRangeAttributeAccessedBy);
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly: *values = range.read_mostly; return;
    case cudaMemRangeAttributePreferredLocation: *values = range.preferred; return;
    case cudaMemRangeAttributeLastPrefetchLocation: *values = range.prefetched; return;
    case cudaMemRangeAttributeAccessedBy: break;
    default: refuse(cudaErrorInvalidValue);
  }
  std::fill_n(values, count, cudaInvalidDeviceId);
  std::size_t listed = 0;
  for (int processor = cudaCpuDeviceId; processor < settings().gpus && listed < count; ++processor) {
    if ((range.accessed_by & processor_bit(processor)) != 0) values[listed++] = processor;
  }
}

}  // namespace
}  // namespace shakedown::sim::runtime

using namespace shakedown::sim;
using namespace shakedown::sim::runtime;

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
  return api_call(__func__, [&] {
    for (Page& page : pages_of(pointer, bytes)) advise(page, advice, location);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return api_call(__func__, [&] {
    require(flags == 0);
    const int processor = processor_of(location);
    const Pages pages = pages_of(pointer, bytes);
    submit(*stream_of(stream), std::make_shared<Work>(cudaGraphNodeTypeEmpty));
    for (Page& page : pages) page.prefetched = processor;
  });
}

cudaError_t cudaMemRangeGetAttribute(void* value, size_t value_bytes, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return api_call(__func__, [&] {
    require(value != nullptr && value_bytes > 0 && value_bytes % sizeof(int) == 0);
    read_range(static_cast<int*>(value), value_bytes / sizeof(int), attribute, common_to(pages_of(pointer, bytes)));
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned flags) {
  return api_call(__func__, [&] {
    const StreamPtr target = stream_of(stream);
    const Allocation& allocation = managed_allocation(pointer, bytes);
    require(allocation.pointer() == pointer && (bytes == 0 || bytes == allocation.size));
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && !target->legacy));
    submit(*target, std::make_shared<Work>(cudaGraphNodeTypeEmpty));
  });
}
