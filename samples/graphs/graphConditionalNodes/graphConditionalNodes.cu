// Repeat a kernel until the data says that it is done. Here each round is one step of Euclid's algorithm.
//   the host decides    after each round it copies a flag back, and the GPU stands idle meanwhile
//   the graph decides   a WHILE node repeats its body until a kernel clears the condition
#include <numeric>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "pairs of numbers", /*quick*/ 10'007, /*bench*/ 1 << 17};
const auto sample = sd::Sample("A loop inside a graph, that the GPU ends by itself")
                        .needs(sd::toolkit(12, 3))
                        .needs(sd::driver(12, 3))
                        .otherwise("graphCaptureUpdate")
                        .option(elements);

#if CUDART_VERSION >= 12030

// When b is 0, a is the greatest common divisor.
__global__ void take_a_step(unsigned* a, unsigned* b, size_t count, unsigned* unfinished) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count || b[i] == 0) return;
  const unsigned remainder = a[i] % b[i];
  a[i] = b[i];
  b[i] = remainder;
  if (remainder != 0) *unfinished = 1;
}

__global__ void decide(cudaGraphConditionalHandle go_on, const unsigned* unfinished) {
  cudaGraphSetConditional(go_on, *unfinished);
}

template <class Round>
sd::GraphExec make_loop(cudaStream_t stream, const unsigned* unfinished, Round queue_round) {
  sd::Graph graph;
  CUDA_CHECK(cudaGraphCreate(graph.out(), 0));
  // The condition is tested before each round, the first included. So each launch must start with it set.
  cudaGraphConditionalHandle go_on = 0;
  CUDA_CHECK(cudaGraphConditionalHandleCreate(&go_on, graph, /*default*/ 1, cudaGraphCondAssignDefault));

  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional.handle = go_on;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  CUDA_CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));

  // The node comes with an empty graph for its body, and owns it.
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  CUDA_CHECK(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  queue_round();
  decide<<<1, 1, 0, stream>>>(go_on, unfinished);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaStreamEndCapture(stream, &body));
  return sd::instantiate(graph);
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements);
  const std::vector<unsigned> numbers = sd::random_values<unsigned>(2 * count);  // all the a, and then all the b
  std::vector<unsigned> expected(count);
  for (size_t i = 0; i < count; ++i) expected[i] = std::gcd(numbers[i], numbers[count + i]);
  const sd::DeviceBuffer<unsigned> start(numbers), pairs(2 * count), unfinished(1);
  const sd::Stream stream = sd::make_stream();

  const auto restart = [&] {
    CUDA_CHECK(cudaMemcpyAsync(pairs, start, start.bytes(), cudaMemcpyDeviceToDevice, stream));
  };
  const auto queue_round = [&] {
    CUDA_CHECK(cudaMemsetAsync(unfinished, 0, sizeof(unsigned), stream));
    take_a_step<<<sd::divide_rounding_up(count, 256), 256, 0, stream>>>(pairs, pairs + count, count, unfinished);
    CUDA_CHECK(cudaGetLastError());
  };
  const auto loop_on_host = [&] {
    unsigned go_on = 0;
    do {
      queue_round();
      CUDA_CHECK(cudaMemcpyAsync(&go_on, unfinished, sizeof go_on, cudaMemcpyDeviceToHost, stream));
      CUDA_CHECK(cudaStreamSynchronize(stream));
    } while (go_on != 0);
  };
  const sd::GraphExec loop = make_loop(stream, unfinished, queue_round);

  sd::Benchmark(run, pairs.bytes())
      .version("the host decides", loop_on_host, /*prepare*/ restart)
      .version(
          "the graph decides", [&] { CUDA_CHECK(cudaGraphLaunch(loop, stream)); }, /*prepare*/ restart)
      .check_and_time(
          [&] { pairs.poison(); },
          [&](const std::string& version) { run.expect_equal(version, sd::to_host(pairs.get(), count), expected); });
}

#else
constexpr sd::Lesson lesson = nullptr;  // never called: this toolkit is too old, and the sample is waived
#endif

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
