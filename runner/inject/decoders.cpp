#include "inject/decoders.hpp"

#include <atomic>

#include <cuda.h>

namespace shakedown::inject {
namespace {

using Kind = Allocate::Kind;
using Names = std::initializer_list<std::string_view>;

class DecoderTable {
 public:
  // The type that `decode` returns tells the dispatcher which handlers need these calls.
  template <class Decode>
  void add(Names calls, Decode decode) {
    const std::function<Event(const Input&)> function = decode;
    for (const std::string_view call : calls) rows.push_back({call, event_index<decltype(decode(Input{}))>, function});
  }

  std::vector<Decoder> rows;
};

// Calls of one family give the same argument different names.
template <class T = std::uint64_t>
T get_any(const Input& in, Names names) {
  for (const std::string_view name : names) {
    if (in.has(name)) return in.get<T>(name);
  }
  return in.get<T>(*names.begin());  // which throws
}

// A null pointer reads as zeros. The driver will refuse the call.
template <class Struct>
Struct get_struct(const Input& in, std::string_view name) {
  const auto* pointer = in.get<const Struct*>(name);
  return pointer != nullptr ? *pointer : Struct{};
}

AttachScope attach_scope(unsigned flags) {
  if (flags == CU_MEM_ATTACH_HOST) return AttachScope::host;
  return flags == CU_MEM_ATTACH_SINGLE ? AttachScope::stream : AttachScope::global;
}

PoolKind pool_kind(const CUmemLocation& location, int allocation_type) {
  constexpr int managed_allocation_type = 2;  // CUDA 12 has no name for it
  if (allocation_type == managed_allocation_type) return PoolKind::managed;
  switch (location.type) {
    case CU_MEM_LOCATION_TYPE_HOST: return PoolKind::host;
    case CU_MEM_LOCATION_TYPE_HOST_NUMA:
    case CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT: return PoolKind::host_numa;
    default: return PoolKind::device;
  }
}

Launch decode_launch_config(const Input& in) {
  const auto config = get_struct<CUlaunchConfig>(in, "config");
  Launch launch{in.stream_of(reinterpret_cast<Handle>(config.hStream)), in.get("f")};
  for (unsigned i = 0; config.attrs != nullptr && i < config.numAttrs; ++i) {
    const CUlaunchAttribute& attribute = config.attrs[i];
    const auto& size = attribute.value.clusterDim;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) launch.clusters = size.x * size.y * size.z > 1;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) launch.cooperative = attribute.value.cooperative != 0;
  }
  return launch;
}

template <bool blocks_host>
Copy decode_linear_copy(const Input& in) {
  return {in.stream(), get_any(in, {"dst", "dstDevice", "dstHost"}), get_any(in, {"src", "srcDevice", "srcHost"}),
          blocks_host};
}

template <class Description>
Copy decode_pitched_copy(const Input& in) {
  const auto address = [](CUmemorytype type, const void* on_host, CUdeviceptr on_device) -> Address {
    if (type == CU_MEMORYTYPE_ARRAY) return 0;
    return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<Address>(on_host) : on_device;
  };
  const auto copy = get_struct<Description>(in, "pCopy");
  return {in.stream(), address(copy.dstMemoryType, copy.dstHost, copy.dstDevice),
          address(copy.srcMemoryType, copy.srcHost, copy.srcDevice), /*blocks_host=*/!in.has("hStream")};
}

// clang-format off
void add_queries_and_code(DecoderTable& table) {
  table.add({"cuDeviceGetAttribute"},
            [](const Input& in) { return QueryAttribute{in.get<Attribute>("attrib"), in.get<int*>("pi")}; });
  table.add({"cuDeviceTotalMem_v2"},
            [](const Input& in) { return QueryMemory{in.get<std::uint64_t*>("bytes"), nullptr}; });
  table.add({"cuMemGetInfo_v2"},
            [](const Input& in) { return QueryMemory{in.get<std::uint64_t*>("total"), in.get<std::uint64_t*>("free")}; });
  table.add({"cuDeviceCanAccessPeer"},
            [](const Input& in) { return QueryPeerAccess{in.get<int*>("canAccessPeer")}; });

  table.add({"cuDevicePrimaryCtxRetain", "cuCtxCreate_v2", "cuCtxCreate_v3", "cuCtxCreate_v4"},
            [](const Input& /*in*/) { return RetainContext{}; });
  table.add({"cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxRelease_v2", "cuCtxDestroy_v2"},
            [](const Input& /*in*/) { return ReleaseContext{}; });
  table.add({"cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxReset_v2"},
            [](const Input& /*in*/) { return ReleaseContext{/*resets=*/true}; });

  table.add({"cuLibraryLoadData", "cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"},
            [](const Input& in) { return LoadCode{get_any<const void*>(in, {"code", "image", "fatCubin"})}; });
  table.add({"cuLibraryUnload", "cuModuleUnload"},
            [](const Input& in) { return UnloadCode{get_any(in, {"library", "hmod"})}; });
  table.add({"cuFuncSetAttribute", "cuKernelSetAttribute"}, [](const Input& in) {
    return SetFunctionAttribute{get_any(in, {"hfunc", "kernel"}), in.get<int>("attrib"), get_any<int>(in, {"value", "val"})};
  });
}

void add_memory(DecoderTable& table) {
  table.add({"cuMemAlloc_v2"},
            [](const Input& in) { return Allocate{Kind::device, in.get<Address*>("dptr"), in.get("bytesize")}; });
  table.add({"cuMemAllocPitch_v2"}, [](const Input& in) {
    return Allocate{Kind::device, in.get<Address*>("dptr"), in.get("WidthInBytes") * in.get("Height")};
  });
  table.add({"cuMemCreate"},
            [](const Input& in) { return Allocate{Kind::device, in.get<Handle*>("handle"), in.get("size")}; });
  table.add({"cuMemAllocHost_v2", "cuMemHostAlloc"},
            [](const Input& in) { return Allocate{Kind::pinned, in.get<Address*>("pp"), in.get("bytesize")}; });
  table.add({"cuMemAllocManaged"}, [](const Input& in) {
    return Allocate{Kind::managed, in.get<Address*>("dptr"), in.get("bytesize"), attach_scope(in.get<unsigned>("flags"))};
  });
  table.add({"cuMemAllocAsync", "cuMemAllocFromPoolAsync"}, [](const Input& in) {
    const Handle pool = in.has("pool") ? in.get("pool") : 0;
    return Allocate{Kind::pool, in.get<Address*>("dptr"), in.get("bytesize"), AttachScope::global, pool};
  });
  table.add({"cuLibraryGetManaged"}, [](const Input& in) {
    return FindManagedVariable{in.get("library"), in.get<Address*>("dptr"), in.get<std::uint64_t*>("bytes")};
  });
  table.add({"cuMemFree_v2", "cuMemFreeHost"},
            [](const Input& in) { return Free{get_any(in, {"dptr", "p"}), /*waits_for_device=*/true}; });
  table.add({"cuMemFreeAsync", "cuMemRelease"},
            [](const Input& in) { return Free{get_any(in, {"dptr", "handle"}), /*waits_for_device=*/false}; });

  table.add({"cuMemPoolCreate"}, [](const Input& in) {
    const auto properties = get_struct<CUmemPoolProps>(in, "poolProps");
    const bool shareable = (properties.handleTypes & CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) != 0;
    return OpenPool{pool_kind(properties.location, properties.allocType), in.get<Handle*>("pool"), shareable};
  });
  table.add({"cuDeviceGetMemPool", "cuDeviceGetDefaultMemPool"},
            [](const Input& in) { return OpenPool{PoolKind::device, get_any<Handle*>(in, {"pool", "pool_out"})}; });
  table.add({"cuMemGetMemPool", "cuMemGetDefaultMemPool"}, [](const Input& in) {
    const PoolKind kind = pool_kind(get_struct<CUmemLocation>(in, "location"), in.get<int>("type"));
    return OpenPool{kind, get_any<Handle*>(in, {"pool", "pool_out"})};
  });

  table.add({"cuMemAdvise"},
            [](const Input& in) { return Advise{in.get<int>("advice"), in.get<int>("device") >= 0}; });
  table.add({"cuMemAdvise_v2"}, [](const Input& in) {
    return Advise{in.get<int>("advice"), in.get<CUmemLocation>("location").type == CU_MEM_LOCATION_TYPE_DEVICE};
  });
  table.add({"cuStreamAttachMemAsync"},
            [](const Input& in) { return Attach{in.stream(), in.get("dptr"), attach_scope(in.get<unsigned>("flags"))}; });
}

void add_work(DecoderTable& table) {
  table.add({"cuLaunchKernel"}, [](const Input& in) { return Launch{in.stream(), in.get("f")}; });
  table.add({"cuLaunchCooperativeKernel"},
            [](const Input& in) { return Launch{in.stream(), in.get("f"), /*cooperative=*/true}; });
  table.add({"cuLaunchKernelEx"}, decode_launch_config);
  table.add({"cuGraphLaunch"}, [](const Input& in) { return Launch{in.stream()}; });

  table.add({"cuMemcpy", "cuMemcpyHtoD_v2", "cuMemcpyDtoH_v2"}, decode_linear_copy</*blocks_host=*/true>);
  table.add({"cuMemcpyDtoD_v2", "cuMemcpyPeer", "cuMemcpyAsync", "cuMemcpyHtoDAsync_v2", "cuMemcpyDtoHAsync_v2",
             "cuMemcpyDtoDAsync_v2", "cuMemcpyPeerAsync"}, decode_linear_copy</*blocks_host=*/false>);
  table.add({"cuMemcpy2D_v2", "cuMemcpy2DUnaligned_v2", "cuMemcpy2DAsync_v2"}, decode_pitched_copy<CUDA_MEMCPY2D>);
  table.add({"cuMemcpy3D_v2", "cuMemcpy3DAsync_v2"}, decode_pitched_copy<CUDA_MEMCPY3D>);
  table.add({"cuMemsetD8_v2", "cuMemsetD16_v2", "cuMemsetD32_v2", "cuMemsetD8Async", "cuMemsetD16Async", "cuMemsetD32Async"},
            [](const Input& in) { return Fill{in.stream(), in.get("dstDevice")}; });
}

void add_ordering(DecoderTable& table) {
  table.add({"cuStreamCreate", "cuStreamCreateWithPriority"}, [](const Input& in) {
    const bool non_blocking = (get_any<unsigned>(in, {"Flags", "flags"}) & CU_STREAM_NON_BLOCKING) != 0;
    return CreateStream{in.get<StreamId*>("phStream"), /*waits_for_legacy=*/!non_blocking};
  });
  table.add({"cuStreamDestroy_v2"}, [](const Input& in) { return DestroyStream{in.stream()}; });
  table.add({"cuEventRecord", "cuEventRecordWithFlags"},
            [](const Input& in) { return RecordEvent{in.stream(), in.get("hEvent")}; });
  table.add({"cuStreamWaitEvent"}, [](const Input& in) { return WaitForEvent{in.stream(), in.get("hEvent")}; });
  table.add({"cuEventDestroy_v2"}, [](const Input& in) { return DestroyEvent{in.get("hEvent")}; });
  table.add({"cuStreamBeginCapture", "cuStreamBeginCapture_v2", "cuStreamBeginCaptureToGraph"},
            [](const Input& in) { return BeginCapture{in.stream()}; });
  table.add({"cuStreamEndCapture"}, [](const Input& in) { return EndCapture{in.stream()}; });
  table.add({"cuStreamSynchronize", "cuStreamQuery"}, [](const Input& in) { return FinishStream{in.stream()}; });
  table.add({"cuEventSynchronize", "cuEventQuery"}, [](const Input& in) { return FinishEvent{in.get("hEvent")}; });
  table.add({"cuCtxSynchronize", "cuCtxSynchronize_v2"}, [](const Input& /*in*/) { return FinishDevice{}; });
}
// clang-format on

StreamId this_threads_stream() {
  static std::atomic<StreamId> next{StreamId{1} << 63};  // no stream's address is this high
  thread_local const StreamId own = next++;
  return own;
}

}  // namespace

StreamId Input::stream_of(Handle handle) const {
  const bool per_thread =
      handle == reinterpret_cast<Handle>(CU_STREAM_PER_THREAD) || (handle == 0 && per_thread_default);
  if (per_thread) return this_threads_stream();
  return handle == 0 ? legacy_stream : handle;
}

const std::vector<Decoder>& decoders() {
  static const DecoderTable* const table = [] {
    auto* made = new DecoderTable;  // never freed: calls still come during exit
    for (const auto add : {add_queries_and_code, add_memory, add_work, add_ordering}) add(*made);
    return made;
  }();
  return table->rows;
}

const Decoder* find_decoder(std::string_view call) {
  for (const Decoder& decoder : decoders()) {
    if (decoder.call == call) return &decoder;
  }
  return nullptr;
}

}  // namespace shakedown::inject
