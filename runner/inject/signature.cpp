#include "inject/signature.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include <cuda.h>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

// What an argument is to us. Most are members of Call.
enum Argument {
  // Eight bytes
  out,
  second_out,
  target,
  source,
  bytes,
  rows,
  event,
  pool,
  function,
  stream,
  image,
  pool_properties,
  location_pointer,
  launch_config,
  copy_2d,
  copy_3d,
  required,  // we don't read it, and without it the call does nothing
  other,
  // Four bytes
  option,
  value,
  device,
  location_type,
  required_int,
  other_int,
  // Sixty-four
  ipc_handle,
};

constexpr int managed_allocation_type = 2;  // CUDA 12 has no name for it

}  // namespace

struct Signature::Row {
  std::string_view name;
  Action action;
  std::vector<Argument> arguments;  // up to the last that matters
};

namespace {

const std::vector<Signature::Row>& table() {
  using A = Action;
  const std::vector<Argument> kernel{function,  required_int, other_int, other_int, other_int,
                                     other_int, other_int,    other_int, stream};
  static const auto& table = *new std::vector<Signature::Row>{
      // never freed: calls still come during exit
      {"cuDeviceGetAttribute", A::ask_attribute, {out, option}},
      {"cuDeviceTotalMem_v2", A::ask_total_memory, {out}},
      {"cuMemGetInfo_v2", A::ask_free_memory, {out, second_out}},
      {"cuDeviceCanAccessPeer", A::ask_peer, {out}},
      {"cuDevicePrimaryCtxRetain", A::retain_context, {}},
      {"cuCtxCreate_v2", A::retain_context, {}},
      {"cuCtxCreate_v3", A::retain_context, {}},
      {"cuCtxCreate_v4", A::retain_context, {}},
      {"cuDevicePrimaryCtxRelease", A::release_context, {}},
      {"cuDevicePrimaryCtxRelease_v2", A::release_context, {}},
      {"cuCtxDestroy_v2", A::release_context, {}},
      {"cuDevicePrimaryCtxReset", A::end_context, {}},
      {"cuDevicePrimaryCtxReset_v2", A::end_context, {}},
      {"cuLibraryLoadData", A::load_code, {out, image}},
      {"cuModuleLoadData", A::load_code, {out, image}},
      {"cuModuleLoadDataEx", A::load_code, {out, image}},
      {"cuModuleLoadFatBinary", A::load_code, {out, image}},
      {"cuLibraryUnload", A::unload_library, {source}},
      {"cuFuncSetAttribute", A::set_function_attribute, {function, option, value}},
      {"cuKernelSetAttribute", A::set_function_attribute, {option, value, function}},

      {"cuMemAlloc_v2", A::allocate, {out, bytes}},
      {"cuMemAllocPitch_v2", A::allocate, {out, other, bytes, rows}},
      {"cuMemAllocHost_v2", A::allocate_pinned, {out, bytes}},
      {"cuMemHostAlloc", A::allocate_pinned, {out, bytes}},
      {"cuMemAllocManaged", A::allocate_managed, {out, bytes, option}},
      {"cuMemAllocAsync", A::allocate_async, {out, bytes, stream}},
      {"cuMemAllocFromPoolAsync", A::allocate_async, {out, bytes, pool, stream}},
      {"cuMemCreate", A::allocate_physical, {out, bytes}},
      {"cuLibraryGetManaged", A::find_managed_variable, {out, second_out, source}},
      {"cuMemFree_v2", A::free, {target}},
      {"cuMemFreeHost", A::free, {target}},
      {"cuMemRelease", A::free_async, {target}},
      {"cuMemFreeAsync", A::free_async, {target, stream}},

      {"cuMemPoolCreate", A::create_pool, {out, pool_properties}},
      {"cuDeviceGetMemPool", A::find_pool, {out, device}},
      {"cuDeviceGetDefaultMemPool", A::find_pool, {out, device}},
      {"cuMemGetMemPool", A::find_pool, {out, location_pointer, option}},
      {"cuMemGetDefaultMemPool", A::find_pool, {out, location_pointer, option}},
      {"cuMemPoolExportToShareableHandle", A::share_pool, {other, required}},
      {"cuMemPoolImportFromShareableHandle", A::share_pool, {other, other, required_int}},
      {"cuGraphAddMemAllocNode", A::use_graph_pool, {other, required}},
      {"cuMemAddressReserve", A::use_virtual_memory, {other, required}},
      {"cuMemHostGetDevicePointer_v2", A::map_host_memory, {other, required}},
      {"cuIpcGetMemHandle", A::share_memory, {other, required}},
      {"cuIpcOpenMemHandle", A::share_memory, {other, ipc_handle}},
      {"cuIpcOpenMemHandle_v2", A::share_memory, {other, ipc_handle}},
      {"cuCtxEnablePeerAccess", A::enable_peer, {other, option}},
      {"cuMemPrefetchAsync", A::prefetch, {target, bytes}},
      {"cuMemPrefetchAsync_v2", A::prefetch, {target, bytes}},
      {"cuMemPrefetchBatchAsync", A::prefetch, {other, other, required}},
      {"cuMemDiscardBatchAsync", A::prefetch, {other, other, required}},
      {"cuMemDiscardAndPrefetchBatchAsync", A::prefetch, {other, other, required}},
      {"cuMemAdvise", A::advise, {target, bytes, option, device}},
      {"cuMemAdvise_v2", A::advise, {target, bytes, option, location_type}},
      {"cuStreamAttachMemAsync", A::attach, {stream, target, other, option}},

      {"cuLaunchKernel", A::launch, kernel},
      {"cuLaunchKernelEx", A::launch, {launch_config, function}},
      {"cuLaunchCooperativeKernel", A::launch_cooperative, kernel},
      {"cuGraphLaunch", A::launch, {required, stream}},
      {"cuMemcpy", A::copy, {target, source, bytes}},
      {"cuMemcpyHtoD_v2", A::copy, {target, source, bytes}},
      {"cuMemcpyDtoH_v2", A::copy, {target, source, bytes}},
      {"cuMemcpyDtoD_v2", A::copy, {target, source, bytes}},
      {"cuMemcpyAsync", A::copy, {target, source, bytes, stream}},
      {"cuMemcpyHtoDAsync_v2", A::copy, {target, source, bytes, stream}},
      {"cuMemcpyDtoHAsync_v2", A::copy, {target, source, bytes, stream}},
      {"cuMemcpyDtoDAsync_v2", A::copy, {target, source, bytes, stream}},
      {"cuMemcpyPeer", A::copy, {target, other, source, other, bytes}},
      {"cuMemcpyPeerAsync", A::copy, {target, other, source, other, bytes, stream}},
      {"cuMemcpy2D_v2", A::copy, {copy_2d}},
      {"cuMemcpy2DUnaligned_v2", A::copy, {copy_2d}},
      {"cuMemcpy2DAsync_v2", A::copy, {copy_2d, stream}},
      {"cuMemcpy3D_v2", A::copy, {copy_3d}},
      {"cuMemcpy3DAsync_v2", A::copy, {copy_3d, stream}},
      {"cuMemsetD8_v2", A::fill, {target, other_int, required}},
      {"cuMemsetD16_v2", A::fill, {target, other_int, required}},
      {"cuMemsetD32_v2", A::fill, {target, other_int, required}},
      {"cuMemsetD8Async", A::fill, {target, other_int, required, stream}},
      {"cuMemsetD16Async", A::fill, {target, other_int, required, stream}},
      {"cuMemsetD32Async", A::fill, {target, other_int, required, stream}},

      {"cuStreamCreate", A::create_stream, {out, option}},
      {"cuStreamCreateWithPriority", A::create_stream, {out, option}},
      {"cuStreamDestroy_v2", A::destroy_stream, {stream}},
      {"cuEventRecord", A::record_event, {event, stream}},
      {"cuEventRecordWithFlags", A::record_event, {event, stream}},
      {"cuStreamWaitEvent", A::wait_for_event, {stream, event}},
      {"cuEventDestroy_v2", A::destroy_event, {event}},
      {"cuStreamBeginCapture", A::begin_capture, {stream}},
      {"cuStreamBeginCapture_v2", A::begin_capture, {stream}},
      {"cuStreamBeginCaptureToGraph", A::begin_capture, {stream}},
      {"cuStreamEndCapture", A::end_capture, {stream}},
      {"cuStreamSynchronize", A::finish_stream, {stream}},
      {"cuStreamQuery", A::finish_stream, {stream}},
      {"cuEventSynchronize", A::finish_event, {event}},
      {"cuEventQuery", A::finish_event, {event}},
      {"cuCtxSynchronize", A::finish_device, {}},
      {"cuCtxSynchronize_v2", A::finish_device, {}},
  };
  return table;
}

// Calls `visit` with each argument and its place.
template <class Visit>
void walk(const std::vector<Argument>& arguments, const void* base, Visit visit) {
  std::size_t offset = 0;
  for (const Argument argument : arguments) {
    const std::size_t size = argument < option ? 8 : 4;
    offset = (offset + size - 1) / size * size;
    visit(argument, const_cast<char*>(static_cast<const char*>(base)) + offset);
    offset += size;
  }
}

template <class T>
T load(const char* place) {
  T loaded;
  std::memcpy(static_cast<void*>(&loaded), place, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  return loaded;
}

template <class T>
void store(char* place, T stored) {
  std::memcpy(place, static_cast<const void*>(&stored), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
}

PoolKind pool_kind_at(int location, int allocation_type) {
  if (allocation_type == managed_allocation_type) return PoolKind::managed;
  if (location == CU_MEM_LOCATION_TYPE_HOST) return PoolKind::host;
  return location > CU_MEM_LOCATION_TYPE_HOST ? PoolKind::host_numa : PoolKind::device;
}

void read_launch(const CUlaunchConfig& config, Call& call) {
  call.stream = reinterpret_cast<StreamId>(config.hStream);
  for (unsigned i = 0; config.attrs != nullptr && i < config.numAttrs; ++i) {
    const CUlaunchAttribute& attribute = config.attrs[i];
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      const auto& size = attribute.value.clusterDim;
      call.in_clusters = size.x * size.y * size.z > 1;
    }
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative != 0) {
      call.action = Action::launch_cooperative;
    }
  }
}

template <class Copy>
void read_copy(const Copy* copy, Call& call) {
  if (copy == nullptr) return;
  const auto address = [](CUmemorytype type, const void* host, CUdeviceptr on_device) -> std::uint64_t {
    if (type == CU_MEMORYTYPE_ARRAY) return 0;
    return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : on_device;
  };
  call.target = address(copy->dstMemoryType, copy->dstHost, copy->dstDevice);
  call.source = address(copy->srcMemoryType, copy->srcHost, copy->srcDevice);
}

void read_struct(Argument argument, const void* pointer, Call& call) {
  if (pointer == nullptr) return;
  if (argument == launch_config) read_launch(*static_cast<const CUlaunchConfig*>(pointer), call);
  if (argument == copy_2d) read_copy(static_cast<const CUDA_MEMCPY2D*>(pointer), call);
  if (argument == copy_3d) read_copy(static_cast<const CUDA_MEMCPY3D*>(pointer), call);
  if (argument == location_pointer) call.pool_kind = pool_kind_at(static_cast<const CUmemLocation*>(pointer)->type, 0);
  if (argument == pool_properties) {
    const auto& properties = *static_cast<const CUmemPoolProps*>(pointer);
    call.pool_kind = pool_kind_at(properties.location.type, properties.allocType);
    call.shareable = (properties.handleTypes & CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) != 0;
  }
}

void read_argument(Argument argument, const char* place, Call& call) {
  switch (argument) {
    case out: call.out = load<void*>(place); break;
    case second_out: call.second_out = load<void*>(place); break;
    case image: call.image = load<void*>(place); break;
    case target: call.target = load<std::uint64_t>(place); break;
    case source: call.source = load<std::uint64_t>(place); break;
    case bytes: call.bytes = load<std::uint64_t>(place); break;
    case rows: call.bytes *= load<std::uint64_t>(place); break;
    case event: call.event = load<std::uint64_t>(place); break;
    case pool: call.pool = load<std::uint64_t>(place); break;
    case function: call.function = load<std::uint64_t>(place); break;
    case stream: call.stream = load<StreamId>(place); break;
    case option: call.option = load<int>(place); break;
    case value: call.value = load<int>(place); break;
    case device: call.names_a_gpu = load<int>(place) >= 0; break;
    case location_type: call.names_a_gpu = load<int>(place) == CU_MEM_LOCATION_TYPE_DEVICE; break;
    default:
      if (argument >= pool_properties && argument <= copy_3d) read_struct(argument, load<void*>(place), call);
  }
}

// Points the argument to a changed copy, since the program's own struct must stay as it is.
template <class Struct, class Change>
void substitute(char* place, Change change) {
  thread_local Struct copy;
  const auto* original = load<const Struct*>(place);
  if (original == nullptr) return;
  copy = *original;
  change(copy);
  store(place, &copy);
}

void spoil_argument(Argument argument, char* place) {
  switch (argument) {
    case bytes:
    case required: return store<std::uint64_t>(place, 0);
    case required_int: return store(place, 0);
    case option:
    case device: return store(place, -2);
    case ipc_handle: return store(place, CUipcMemHandle{});
    case pool_properties:
      return substitute<CUmemPoolProps>(place, [](auto& copy) { copy.allocType = CU_MEM_ALLOCATION_TYPE_INVALID; });
    case launch_config: return substitute<CUlaunchConfig>(place, [](auto& copy) { copy.gridDimX = 0; });
    case copy_2d: return substitute<CUDA_MEMCPY2D>(place, [](auto& copy) { copy.WidthInBytes = 0; });
    case copy_3d: return substitute<CUDA_MEMCPY3D>(place, [](auto& copy) { copy.WidthInBytes = 0; });
    default: return;
  }
}

StreamId this_threads_stream() {
  static std::atomic<StreamId> next{StreamId{1} << 63};  // no stream's address is up there
  thread_local const StreamId own = next++;
  return own;
}

}  // namespace

std::optional<Signature> Signature::of(std::string_view full_name) {
  const std::string_view name = full_name.substr(0, full_name.find("_pt"));
  for (const Row& row : table()) {
    if (row.name == name) return Signature(&row, name != full_name);
  }
  return std::nullopt;
}

Action Signature::action() const { return row_->action; }

bool Signature::is_frequent() const {
  if (row_->name == "cuLaunchKernelEx" || action() == Action::launch_cooperative) return false;  // may be refused
  return is_work(action()) || (action() >= Action::record_event && action() <= Action::destroy_event) ||
         action() >= Action::finish_stream;
}

Call Signature::read(const void* arguments) const {
  Call call{plain_name(row_->name), row_->action};
  call.stream = 0;
  walk(row_->arguments, arguments, [&](Argument argument, const char* place) { read_argument(argument, place, call); });
  if (call.stream == 2 || (call.stream == 0 && per_thread_default_)) call.stream = this_threads_stream();
  if (call.stream == 0) call.stream = legacy_stream;
  if (call.action == Action::find_pool && call.option == managed_allocation_type) call.pool_kind = PoolKind::managed;
  call.blocks_host = call.action == Action::copy && !contains(call.name, "Async") && !contains(call.name, "DtoD") &&
                     !contains(call.name, "Peer");
  return call;
}

void Signature::spoil(void* arguments) const { walk(row_->arguments, arguments, spoil_argument); }

void Signature::send_second_result_to(void* place, void* arguments) const {
  walk(row_->arguments, arguments, [&](Argument argument, char* slot) {
    if (argument == second_out) store(slot, place);
  });
}

}  // namespace shakedown
