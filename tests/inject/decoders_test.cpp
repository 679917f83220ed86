// Every decoder. The arguments are given in the order of cuda.h's prototypes, and the decoders find them by name.
#include <set>
#include <sstream>
#include <thread>

#include "emulated_driver.hpp"

namespace shakedown::inject {
namespace {

template <class T>
std::uint64_t number_of(T value) {
  return Word(value).value;
}

template <class... Values>
std::string fields(const char* event, Values... values) {
  std::ostringstream text;
  text << event;
  ((text << " " << number_of(values)), ...);
  return text.str();
}

struct Describe {
  std::string operator()(std::monostate /*none*/) const { return "nothing"; }
  std::string operator()(const QueryAttribute& e) const { return fields("attribute", e.attribute, e.answer); }
  std::string operator()(const QueryMemory& e) const { return fields("memory", e.total, e.free); }
  std::string operator()(const QueryPeerAccess& e) const { return fields("peer", e.answer); }
  std::string operator()(const RetainContext& /*e*/) const { return "retain"; }
  std::string operator()(const ReleaseContext& e) const { return fields("release", e.resets); }
  std::string operator()(const LoadCode& e) const { return fields("load", e.image); }
  std::string operator()(const UnloadCode& e) const { return fields("unload", e.library); }
  std::string operator()(const SetFunctionAttribute& e) const {
    return fields("set", e.function, e.attribute, e.value);
  }
  std::string operator()(const Allocate& e) const {
    return fields("allocate", e.kind, e.address, e.bytes, e.scope, e.pool);
  }
  std::string operator()(const Free& e) const { return fields("free", e.address, e.waits_for_device); }
  std::string operator()(const FindManagedVariable& e) const {
    return fields("variable", e.library, e.address, e.bytes);
  }
  std::string operator()(const OpenPool& e) const { return fields("pool", e.kind, e.pool, e.shareable); }
  std::string operator()(const Advise& e) const { return fields("advise", e.advice, e.names_a_gpu); }
  std::string operator()(const Attach& e) const { return fields("attach", e.stream, e.address, e.scope); }
  std::string operator()(const Launch& e) const {
    return fields("launch", e.stream, e.function, e.cooperative, e.clusters);
  }
  std::string operator()(const Copy& e) const { return fields("copy", e.stream, e.to, e.from, e.blocks_host); }
  std::string operator()(const Fill& e) const { return fields("fill", e.stream, e.address); }
  std::string operator()(const CreateStream& e) const { return fields("stream", e.stream, e.waits_for_legacy); }
  std::string operator()(const DestroyStream& e) const { return fields("destroy stream", e.stream); }
  std::string operator()(const RecordEvent& e) const { return fields("record", e.stream, e.event); }
  std::string operator()(const WaitForEvent& e) const { return fields("wait", e.stream, e.event); }
  std::string operator()(const DestroyEvent& e) const { return fields("destroy event", e.event); }
  std::string operator()(const BeginCapture& e) const { return fields("begin", e.stream); }
  std::string operator()(const EndCapture& e) const { return fields("end", e.stream); }
  std::string operator()(const FinishStream& e) const { return fields("finish stream", e.stream); }
  std::string operator()(const FinishEvent& e) const { return fields("finish event", e.event); }
  std::string operator()(const FinishDevice& /*e*/) const { return "finish device"; }
};

Event decode(const std::string& name, const std::vector<Word>& words) {
  PackedCall packed(name, words);
  const CallType type(Api::driver, packed.name());
  return type.decoder->decode({packed.arguments(), type.per_thread_default});
}

TEST(Decoders, EachReadsItsCall) {
  using Kind = Allocate::Kind;
  std::set<std::string> tested;
  const auto expect = [&](const std::vector<std::string>& names, const std::vector<Word>& words,
                          const std::string& event) {
    for (const std::string& name : names) {
      const Event decoded = decode(name, words);
      EXPECT_EQ(std::visit(Describe(), decoded), event) << name;
      EXPECT_EQ(decoded.index(), find_decoder(name)->event_index) << name;
      tested.insert(name);
    }
  };
  constexpr AttachScope global = AttachScope::global;

  expect({"cuDeviceGetAttribute"}, {10, 16, 3}, "attribute 16 10");
  expect({"cuDeviceTotalMem_v2"}, {10, 3}, "memory 10 0");
  expect({"cuMemGetInfo_v2"}, {10, 20}, "memory 20 10");
  expect({"cuDeviceCanAccessPeer"}, {10, 2, 3}, "peer 10");
  expect({"cuDevicePrimaryCtxRetain", "cuCtxCreate_v2", "cuCtxCreate_v3", "cuCtxCreate_v4"}, {10}, "retain");
  expect({"cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxRelease_v2", "cuCtxDestroy_v2"}, {3}, "release 0");
  expect({"cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxReset_v2"}, {3}, "release 1");
  expect({"cuLibraryLoadData", "cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"}, {10, 20}, "load 20");
  expect({"cuLibraryUnload", "cuModuleUnload"}, {10}, "unload 10");
  expect({"cuFuncSetAttribute"}, {10, 8, 99}, "set 10 8 99");
  expect({"cuKernelSetAttribute"}, {8, 99, 10, 3}, "set 10 8 99");

  expect({"cuMemAlloc_v2", "cuMemCreate"}, {10, 20}, fields("allocate", Kind::device, 10, 20, global, 0));
  expect({"cuMemAllocPitch_v2"}, {10, 20, 30, 40, 4}, fields("allocate", Kind::device, 10, 1200, global, 0));
  expect({"cuMemAllocHost_v2", "cuMemHostAlloc"}, {10, 20}, fields("allocate", Kind::pinned, 10, 20, global, 0));
  expect({"cuMemAllocManaged"}, {10, 20, CU_MEM_ATTACH_HOST},
         fields("allocate", Kind::managed, 10, 20, AttachScope::host, 0));
  expect({"cuMemAllocAsync"}, {10, 20, 30}, fields("allocate", Kind::pool, 10, 20, global, 0));
  expect({"cuMemAllocFromPoolAsync"}, {10, 20, 30, 40}, fields("allocate", Kind::pool, 10, 20, global, 30));
  expect({"cuLibraryGetManaged"}, {10, 20, 30, 40}, "variable 30 10 20");
  expect({"cuMemFree_v2", "cuMemFreeHost"}, {10}, "free 10 1");
  expect({"cuMemFreeAsync", "cuMemRelease"}, {10}, "free 10 0");

  CUmemPoolProps properties{};
  properties.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
  properties.handleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  const CUmemLocation host{CU_MEM_LOCATION_TYPE_HOST, 0};
  expect({"cuMemPoolCreate"}, {10, &properties}, fields("pool", PoolKind::host_numa, 10, true));
  expect({"cuMemPoolCreate", "cuDeviceGetMemPool", "cuDeviceGetDefaultMemPool"}, {10},
         fields("pool", PoolKind::device, 10, false));
  expect({"cuMemGetMemPool", "cuMemGetDefaultMemPool"}, {10, &host, 1}, fields("pool", PoolKind::host, 10, false));
  expect({"cuMemGetMemPool", "cuMemGetDefaultMemPool"}, {10, &host, 2}, fields("pool", PoolKind::managed, 10, false));
  expect({"cuMemAdvise"}, {10, 20, 3, 0}, "advise 3 1");
  expect({"cuMemAdvise"}, {10, 20, 3, -1}, "advise 3 0");
  expect({"cuMemAdvise_v2"}, {10, 20, 3, CU_MEM_LOCATION_TYPE_DEVICE}, "advise 3 1");
  expect({"cuMemAdvise_v2"}, {10, 20, 3, CU_MEM_LOCATION_TYPE_HOST}, "advise 3 0");
  expect({"cuStreamAttachMemAsync"}, {10, 20, 30, CU_MEM_ATTACH_SINGLE}, fields("attach", 10, 20, AttachScope::stream));

  std::array<CUlaunchAttribute, 2> attributes{};
  attributes[0].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attributes[0].value.clusterDim = {1, 2, 1};
  attributes[1].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, reinterpret_cast<CUstream>(90), attributes.data(), 2};
  expect({"cuLaunchKernel"}, {10, 2, 3, 4, 5, 6, 7, 8, 90}, "launch 90 10 0 0");
  expect({"cuLaunchCooperativeKernel"}, {10, 2, 3, 4, 5, 6, 7, 8, 90}, "launch 90 10 1 0");
  expect({"cuLaunchKernelEx"}, {&config, 10}, "launch 90 10 0 1");
  attributes[0].value.clusterDim = {1, 1, 1};
  attributes[1].value.cooperative = 1;
  expect({"cuLaunchKernelEx"}, {&config, 10}, "launch 90 10 1 0");
  expect({"cuGraphLaunch"}, {10, 90}, "launch 90 0 0 0");

  expect({"cuMemcpy", "cuMemcpyHtoD_v2", "cuMemcpyDtoH_v2"}, {10, 20, 30}, "copy 1 10 20 1");
  expect({"cuMemcpyDtoD_v2"}, {10, 20, 30}, "copy 1 10 20 0");
  expect({"cuMemcpyAsync", "cuMemcpyHtoDAsync_v2", "cuMemcpyDtoHAsync_v2", "cuMemcpyDtoDAsync_v2"}, {10, 20, 30, 90},
         "copy 90 10 20 0");
  expect({"cuMemcpyPeer"}, {10, 15, 20, 25, 30}, "copy 1 10 20 0");
  expect({"cuMemcpyPeerAsync"}, {10, 15, 20, 25, 30, 90}, "copy 90 10 20 0");
  CUDA_MEMCPY2D plane{};
  plane.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  plane.dstDevice = 10;
  plane.srcMemoryType = CU_MEMORYTYPE_HOST;
  plane.srcHost = reinterpret_cast<void*>(20);
  expect({"cuMemcpy2D_v2", "cuMemcpy2DUnaligned_v2"}, {&plane}, "copy 1 10 20 1");
  expect({"cuMemcpy2DAsync_v2"}, {&plane, 90}, "copy 90 10 20 0");
  CUDA_MEMCPY3D volume{};
  volume.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  volume.dstDevice = 10;
  volume.srcMemoryType = CU_MEMORYTYPE_UNIFIED;
  volume.srcDevice = 20;
  expect({"cuMemcpy3D_v2"}, {&volume}, "copy 1 0 20 1");
  expect({"cuMemcpy3DAsync_v2"}, {&volume, 90}, "copy 90 0 20 0");
  expect({"cuMemsetD8_v2", "cuMemsetD16_v2", "cuMemsetD32_v2"}, {10, 2, 30}, "fill 1 10");
  expect({"cuMemsetD8Async", "cuMemsetD16Async", "cuMemsetD32Async"}, {10, 2, 30, 90}, "fill 90 10");

  expect({"cuStreamCreate", "cuStreamCreateWithPriority"}, {10, CU_STREAM_DEFAULT}, "stream 10 1");
  expect({"cuStreamCreate", "cuStreamCreateWithPriority"}, {10, CU_STREAM_NON_BLOCKING}, "stream 10 0");
  expect({"cuStreamDestroy_v2"}, {90}, "destroy stream 90");
  expect({"cuEventRecord", "cuEventRecordWithFlags"}, {10, 90}, "record 90 10");
  expect({"cuStreamWaitEvent"}, {90, 10}, "wait 90 10");
  expect({"cuEventDestroy_v2"}, {10}, "destroy event 10");
  expect({"cuStreamBeginCapture", "cuStreamBeginCapture_v2", "cuStreamBeginCaptureToGraph"}, {90}, "begin 90");
  expect({"cuStreamEndCapture"}, {90, 10}, "end 90");
  expect({"cuStreamSynchronize", "cuStreamQuery"}, {90}, "finish stream 90");
  expect({"cuEventSynchronize", "cuEventQuery"}, {10}, "finish event 10");
  expect({"cuCtxSynchronize", "cuCtxSynchronize_v2"}, {}, "finish device");

  for (const Decoder& decoder : decoders()) EXPECT_EQ(tested.count(std::string(decoder.call)), 1U) << decoder.call;
}

TEST(Decoders, TellTheDefaultStreamsApart) {
  const auto stream = [](const char* call, Word handle) {
    return std::get<FinishStream>(decode(call, {handle})).stream;
  };
  const StreamId own = stream("cuStreamSynchronize_ptsz", 0);
  EXPECT_NE(own, legacy_stream);
  EXPECT_EQ(stream("cuStreamSynchronize", CU_STREAM_PER_THREAD), own);
  EXPECT_EQ(stream("cuStreamSynchronize", 0), legacy_stream);
  EXPECT_EQ(stream("cuStreamSynchronize_ptsz", CU_STREAM_LEGACY), legacy_stream);
  std::thread([&] { EXPECT_NE(stream("cuStreamSynchronize_ptsz", 0), own); }).join();
}

TEST(Arguments, InvalidatingThemLeavesOnlyTheStream) {
  PackedCall copy("cuMemcpyAsync_ptsz", {10, 20, 30, 90});
  copy.arguments().invalidate();
  EXPECT_EQ(copy.arguments_that_are_set(), 1U);
  EXPECT_EQ(copy.arguments().get("hStream"), 90U);
}

TEST(Arguments, AWrongNameOrSizeIsAnError) {
  PackedCall allocation("cuMemAlloc_v2", {10, 20});
  EXPECT_THROW(allocation.arguments().get("size"), std::logic_error);
  EXPECT_THROW(allocation.arguments().get<int>("bytesize"), std::logic_error);
}

}  // namespace
}  // namespace shakedown::inject
