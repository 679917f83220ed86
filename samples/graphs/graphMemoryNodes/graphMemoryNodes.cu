// A graph can allocate and free its own scratch memory. The address is fixed; the memory behind it is shared.
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats of scratch memory", /*quick*/ 6'000'011, /*bench*/ 1 << 26};
const auto sample = sd::Sample("Allocation and free nodes: scratch memory that graphs share, keep and give back")
                        .needs(sd::Capability::device_memory_pools)
                        .option(elements, sd::Scale::with_memory)
                        .when_simulated(elements, 600'011);

__global__ void square(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * in[i];
}

uint64_t show_reserved(int device, const char* moment) {
  uint64_t bytes = 0;
  CUDA_CHECK(cudaDeviceGetGraphMemAttribute(device, cudaGraphMemAttrReservedMemCurrent, &bytes));
  std::printf("The graph pool holds %s %s.\n", sd::size_text(bytes).c_str(), moment);
  return bytes;
}

// allocate -> square into the scratch memory -> copy out -> free
sd::Graph build(cudaMemLocation gpu, const float* in, float* out, size_t count) {
  const size_t bytes = count * sizeof(float);
  sd::Graph graph;
  CUDA_CHECK(cudaGraphCreate(graph.out(), 0));
  cudaGraphNode_t allocate = nullptr, compute = nullptr, copy = nullptr, release = nullptr;

  cudaMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = gpu;
  allocation.bytesize = bytes;
  CUDA_CHECK(cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &allocation));
  void* scratch = allocation.dptr;  // known now, and the same at every launch, but usable only between the two nodes

  void* arguments[] = {&in, &scratch, &count};
  cudaKernelNodeParams launch{};
  launch.func = reinterpret_cast<void*>(square);
  launch.gridDim = dim3(sd::divide_rounding_up(count, 256));
  launch.blockDim = dim3(256);
  launch.kernelParams = arguments;
  CUDA_CHECK(cudaGraphAddKernelNode(&compute, graph, &allocate, 1, &launch));
  CUDA_CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, &compute, 1, out, scratch, bytes, cudaMemcpyDeviceToDevice));
  CUDA_CHECK(cudaGraphAddMemFreeNode(&release, graph, &copy, 1, scratch));
  return graph;
}

// Captured, cudaMallocAsync becomes an allocation node. With no free node, the memory outlives the launch.
void keep_an_allocation(sd::Run& run, const float* in, const std::vector<float>& expected, cudaStream_t stream) {
  const size_t count = expected.size();
  float* result = nullptr;
  sd::Graph graph;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_CHECK(cudaMallocAsync(&result, count * sizeof(float), stream));
  square<<<sd::divide_rounding_up(count, 256), 256, 0, stream>>>(in, result, count);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaStreamEndCapture(stream, graph.out()));

  const sd::GraphExec exec = sd::instantiate(graph);
  CUDA_CHECK(cudaGraphLaunch(exec, stream));
  run.expect_equal("memory that outlives its graph's launch", sd::to_host(result, count), expected);
  CUDA_CHECK(cudaFreeAsync(result, stream));  // it must be freed before the graph is launched again
  CUDA_CHECK(cudaStreamSynchronize(stream));
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements);
  const sd::DeviceBuffer<float> in(count), out(count);
  const sd::Stream stream = sd::make_stream();
  // Each launch gets new input, so that what an earlier one left in the scratch memory can't pass.
  const auto new_input = [&] {
    const std::vector<float> values = sd::random_values(count);
    CUDA_CHECK(cudaMemcpy(in, values.data(), in.bytes(), cudaMemcpyHostToDevice));
    out.poison();
    return sd::squares_of(values.data(), count);
  };
  const auto launch_and_check = [&](const char* what, cudaGraphExec_t exec) {
    const std::vector<float> expected = new_input();
    CUDA_CHECK(cudaGraphLaunch(exec, stream));
    run.expect_equal(what, out.to_host(), expected);
  };

  const sd::Graph first_graph = build(run.device_location(), in, out, count);
  const sd::Graph second_graph = build(run.device_location(), in, out, count);
  const sd::GraphExec first = sd::instantiate(first_graph), second = sd::instantiate(second_graph);
  launch_and_check("one graph", first);
  run.expect("the pool keeps the freed memory", show_reserved(run.device(), "after one graph") >= in.bytes());

  // Graphs in one stream never run at once, so the driver can put the same memory behind both.
  launch_and_check("a second graph", second);
  const uint64_t kept = show_reserved(run.device(), "after both");

  // Nothing but a trim gives it back. A graph still works after one: its next launch maps memory again.
  CUDA_CHECK(cudaDeviceGraphMemTrim(run.device()));
  run.expect("trimming releases memory", show_reserved(run.device(), "after a trim") < kept);
  launch_and_check("the first graph, after the trim", first);

  keep_an_allocation(run, in, new_input(), stream);
  CUDA_CHECK(cudaDeviceGraphMemTrim(run.device()));
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
