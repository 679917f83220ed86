// Uses all that version 0.1 declared in the headers of Shakedown::sample. Each section is compiled alone.
#include "uses.hpp"

#ifdef USE_CHECK
#include <shakedown/check.hpp>
using namespace shakedown;
void use_check(bool either) {
  CUDA_CHECK(cudaSuccess);
  CUDA_CHECK_FAILS(cudaErrorUnknown, cudaErrorUnknown);
  CUDA_CHECK_NOTHROW(cudaSuccess);
  const CallSite site{"call", "file", 1};
  check(cudaSuccess, SHAKEDOWN_CALL_SITE("call"));
  check_fails(cudaErrorUnknown, cudaErrorUnknown, site);
  check_nothrow(cudaSuccess, site);
  are<std::string>(site.call, site.file, site.text());
  are<int>(site.line);
  if (either) fail(Cause::setup, "message");
  fail(first_failure().value());
}
#endif

#ifdef USE_COMPARE
#include <shakedown/compare.hpp>
using namespace shakedown;
void use_compare(const float* values) {
  constexpr Tolerance tolerance{1, 2};
  static_assert(tolerance.relative == 1 && tolerance.absolute == 2);
  are<bool>(matches(1.0, 2.0, tolerance), matches(1, 2, tolerance));
  are<std::string>(float_text(1.0F), float_text(1.0), value_text(1),
                   find_mismatch(values, values, 1, tolerance).value());
}
#endif

#ifdef USE_COMPAT
#include <shakedown/compat.hpp>
void use_compat(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count, cudaGraphNodeParams* parameters) {
  are<cudaMemAllocationType>(cudaMemAllocationTypeManaged);
  are<cudaError_t>(cudaGraphGetEdges(graph, nodes, nodes, nullptr, count),
                   cudaGraphAddDependencies(graph, nodes, nodes, nullptr, 1),
                   cudaGraphAddNode(nodes, graph, nodes, nullptr, 1, parameters));
}
#endif

#ifdef USE_DATA
#include <shakedown/data.hpp>
using namespace shakedown;
void use_data(float* floats, std::uint32_t* words, std::uint8_t* bytes) {
  seed_random(1);
  fill_random(floats, 1);
  fill_random(words, 1);
  fill_random(bytes, 1);
  are<std::vector<float>>(random_values(1), squares_of(floats, 1));
  are<std::vector<std::uint8_t>>(random_values<std::uint8_t>(1));
  are<int>(poison_byte);
  poison(floats, 1);
  poison_device(floats, 1);
}
#endif

#ifdef USE_DRIVER_CALLS
#include <shakedown/driver_calls.hpp>
using namespace shakedown;
void use_driver_calls() {
  CUDA_CHECK(CUDA_SUCCESS);
  destroy::module(Module());
  destroy::allocation(Allocation());
  // A sample could call these without linking the driver.
  links(cuGetErrorName, cuDeviceGet, cuCtxGetCurrent, cuMemGetInfo, cuMemGetAllocationGranularity, cuMemAddressReserve,
        cuMemAddressFree, cuMemCreate, cuMemRelease, cuMemMap, cuMemUnmap, cuMemSetAccess, cuMemRetainAllocationHandle,
        cuModuleLoadData, cuModuleUnload, cuModuleGetFunction, cuLaunchKernel, cuTensorMapEncodeTiled);
#if CUDA_VERSION >= 12050
  destroy::green_context(GreenContext());
  links(cuDeviceGetDevResource, cuDevSmResourceSplitByCount, cuDevResourceGenerateDesc, cuGreenCtxCreate,
        cuGreenCtxDestroy, cuGreenCtxStreamCreate);
#endif
}
#endif

#ifdef USE_HANDLES
#include <shakedown/handles.hpp>
using namespace shakedown;
void use_handles() {
  Handle<cudaStream_t, destroy::stream> first;
  Stream stream(std::move(first));
  first = std::move(stream);
  are<cudaStream_t>(first, first.get(), *first.out());
  first.reset();
  destroy::event(Event());
  destroy::graph(Graph());
  destroy::graph_exec(GraphExec());
  destroy::pool(MemPool());
  destroy::array(Array());
  destroy::texture(Texture());
  destroy::surface(Surface());
  destroy::device_memory(DevicePtr<float>());
  destroy::pinned_memory(PinnedPtr<float>());
}
#endif

#ifdef USE_MATRICES
#include <shakedown/matrices.hpp>
using namespace shakedown;
void use_matrices(Run& run, float* matrix) {
  constexpr Shape shape{1, 2, 3};
  static_assert(shape.rows == 1 && shape.columns == 2 && shape.depth == 3 && largest_side >= 65536);
  are<Flops>(shape.flops());
  const Product product(shape);
  are<std::vector<float>>(product.a(), product.b());
  product.check(run, "what", product.a(), 1);
  are<Work>(cublas_product(matrix, matrix, matrix, shape, CUDA_R_32F));
}
#endif

#ifdef USE_NVJITLINK_CALLS
#include <shakedown/nvjitlink_calls.hpp>
using namespace shakedown;
void use_nvjitlink_calls(char* bytes, std::size_t* size, const char** options) {
  Linker linker;
  are<nvJitLinkInputType>(NVJITLINK_INPUT_CUBIN, NVJITLINK_INPUT_PTX);
  are<nvJitLinkResult>(nvJitLinkCreate(linker.out(), 1, options), nvJitLinkDestroy(linker.out()),
                       nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, bytes, 1, "name"), nvJitLinkComplete(linker),
                       nvJitLinkGetErrorLogSize(linker, size), nvJitLinkGetErrorLog(linker, bytes),
                       nvJitLinkGetLinkedCubinSize(linker, size), nvJitLinkGetLinkedCubin(linker, bytes));
  CUDA_CHECK(NVJITLINK_SUCCESS);
  destroy::linker(nvJitLinkHandle());
}
#endif

#ifdef USE_NVRTC_CALLS
#include <shakedown/nvrtc_calls.hpp>
using namespace shakedown;
void use_nvrtc_calls(char* bytes, std::size_t* size, int* number) {
  NvrtcProgram program;
  are<nvrtcResult>(nvrtcVersion(number, number), nvrtcCreateProgram(program.out(), "", "", 0, nullptr, nullptr),
                   nvrtcDestroyProgram(program.out()), nvrtcCompileProgram(program, 0, nullptr),
                   nvrtcGetProgramLogSize(program, size), nvrtcGetProgramLog(program, bytes),
                   nvrtcGetCUBINSize(program, size), nvrtcGetCUBIN(program, bytes), nvrtcGetLTOIRSize(program, size),
                   nvrtcGetLTOIR(program, bytes));
  are<const char*>(nvrtcGetErrorString(NVRTC_ERROR_OUT_OF_MEMORY));
  CUDA_CHECK(NVRTC_SUCCESS);
  destroy::program(nvrtcProgram());
}
#endif

#ifdef USE_RESOURCES
#include <shakedown/resources.hpp>
using namespace shakedown;
void use_resources(void (*kernel)(), cudaGraph_t graph) {
  are<Stream>(make_stream());
  are<Event>(make_event());
  are<GraphExec>(instantiate(graph));
  are<MemPool>(make_pool(cudaMemLocation(), pool_cap_for(1)));
  check_room_for_managed_pool(DeviceFacts());
  static_assert(divide_rounding_up(5, 2) == 3);
  const DeviceBuffer<float> buffer(1);
  buffer.poison();
  are<float*>(buffer, buffer.get());
  are<std::size_t>(multiprocessors(), blocks_that_fit(kernel, 1), buffer.size(), buffer.bytes());
  are<std::vector<float>>(DeviceBuffer<float>(buffer.to_host()).to_host(), to_host(buffer.get(), 1));
  are<PinnedPtr<float>>(make_pinned<float>(1));
}
#endif

#ifdef USE_RUN
#include <shakedown/run.hpp>
using namespace shakedown;
void use_run(const std::vector<float>& values) {
  const Settings settings{0, false, {{"elements", 1}}};
  Run run(Description(), settings, DeviceFacts());
  are<int>(settings.device, run.device(), run.host_numa_node());
  are<bool>(settings.bench, run.bench(), run.has(Capability::gpu));
  are<std::size_t>(settings.sizes.at("elements"), run.value(SizeOption()), run.values_compared());
  are<DeviceFacts>(run.gpu());
  are<cudaMemLocation>(run.device_location(), run.host_pool_location());
  run.expect_near("what", values.data(), values, {1, 2});
  run.expect_near("what", values, values, {1, 2});
  run.expect_equal("what", values.data(), values);
  run.expect_equal("what", values, values);
  Run::expect("claim", true);
  run.metric("name", 1, "unit");
  run.timeline(Chart());
  are<std::vector<Metric>>(run.metrics());
  are<std::vector<Chart>>(run.timelines());
}
#endif

#ifdef USE_SAMPLE
#include <shakedown/sample.hpp>
using namespace shakedown;
void use_sample(int argc, char** argv, Lesson lesson) {
  const Sample sample =
      Sample("summary").needs(Capability::gpu).uses_if_present(toolkit(12, 2)).otherwise("other").option(SizeOption());
  are<int>(sample.main(argc, argv, lesson), sample.main(argc, argv, [](Run&) {}));
  are<Sample>(Sample("summary", SHAKEDOWN_SAMPLE_NAME, SHAKEDOWN_SAMPLE_TOPIC, {12020, SHAKEDOWN_ARCHITECTURES}));
  // It brings the rest of the harness with it.
  static_assert(sizeof(Benchmark) + sizeof(Timeline) + sizeof(Step) + sizeof(MemoryFigures) + sizeof(Stream) > 0);
  static_assert(sizeof(DeviceBuffer<int>) + sizeof(cudaMemAllocationTypeManaged) + sizeof(random_values(1)) > 0);
}
#endif

#ifdef USE_STEP
#include <shakedown/step.hpp>
void use_step() { const shakedown::Step step("name"); }
#endif

#ifdef USE_TIMELINE
#include <shakedown/timeline.hpp>
using namespace shakedown;
void use_timeline(Run& run, cudaStream_t stream) {
  Timeline timeline;
  timeline.record("title", [&] { timeline.stage("name", stream, [] {}); });
  timeline.report(run);
  are<std::string>(draw_charts({Chart()}, 80));
}
#endif

#ifdef USE_TIMING
#include <shakedown/timing.hpp>
using namespace shakedown;
void use_timing(Run& run, const Work& work, const Benchmark::Check& check) {
  are<double>(median({1.0, 2.0}), Flops{1.0}.count);
  report_time(run, "name", work);
  report_time(run, "name", work, work);
  Benchmark(run, std::size_t{1}).version("name", work).version("name", work, work).check_and_time(work, check);
  Benchmark(run, Flops{1.0}).ceiling("name", work).peer("name", [&] { return work; });
}
#endif
