// In a chain of short kernels, the GPU spends much of its time between them. Programmatic dependent launch lets each
// kernel start before the one before it has ended, and wait only where it first needs that kernel's results.
//   plain              a kernel starts when the one before it has ended, and its writes are visible
//   dependent launch   a kernel may start when the blocks before it have exited, and waits for their writes itself
//   early trigger      a kernel lets the next one start at once, so that the next one loads its weights meanwhile
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers in each layer", /*quick*/ 100'003, /*bench*/ 1 << 16,
                                  /*limit*/ 1 << 30};
constexpr sd::SizeOption layers{"layers", "kernels in the chain", /*quick*/ 21, /*bench*/ 400, /*limit*/ 100'000};
// From CUDA 12.3 on, a stream capture keeps these launches.
const auto sample = sd::Sample("Start each kernel of a chain before the one before it has ended")
                        .needs(sd::compute_capability(9, 0))
                        .needs(sd::toolkit(12, 3))
                        .needs(sd::driver(12, 3))
                        .otherwise("graphKernelLaunches")
                        .option(elements)
                        .option(layers);

// Each thread needs a result of another block of the layer before. The weights depend on no other kernel.
__global__ void layer(const unsigned* in, const unsigned* weights, unsigned* out, size_t count, bool trigger_early,
                      unsigned delay_ns) {
#if __CUDA_ARCH__ >= 900
  if (trigger_early) cudaTriggerProgrammaticLaunchCompletion();  // The next kernel may start now.
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const unsigned weight = i < count ? weights[i] : 0;

  cudaGridDependencySynchronize();  // Wait until the kernel before has ended, and its writes are visible.
  if (delay_ns > 0) __nanosleep(delay_ns);
  if (i < count) out[i] = 3 * in[count - 1 - i] + weight;
#endif
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements), depth = run.value(layers);
  const std::vector<unsigned> weights = sd::random_values<unsigned>(depth * count);
  const std::vector<unsigned> first = sd::random_values<unsigned>(count);
  std::vector<unsigned> expected = first;
  for (size_t k = 0; k < depth; ++k) {
    std::reverse(expected.begin(), expected.end());
    for (size_t i = 0; i < count; ++i) expected[i] = 3 * expected[i] + weights[k * count + i];
  }

  // The layers write to the two halves of `outputs` in turn.
  const sd::DeviceBuffer<unsigned> input(first), device_weights(weights), outputs(2 * count);
  const auto output_of = [&](size_t k) { return outputs.get() + k % 2 * count; };
  const sd::Stream stream = sd::make_stream();

  // Every version is a graph. Otherwise the CPU couldn't launch the kernels as fast as the GPU runs them.
  const auto capture_chain = [&](bool dependent_launch, bool trigger_early) {
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = dependent_launch ? 1 : 0;
    cudaLaunchConfig_t config{};
    config.gridDim = static_cast<unsigned>(sd::divide_rounding_up(count, 256));
    config.blockDim = 256;
    config.stream = stream;
    config.attrs = &attribute;
    config.numAttrs = 1;

    sd::Graph graph;
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (size_t k = 0; k < depth; ++k) {
      const unsigned* in = k == 0 ? input.get() : output_of(k - 1);
      // The first layer is slow on purpose, so that a missing wait fails every time, and not just on a bad day.
      const unsigned delay_ns = k == 0 && !run.bench() ? 100'000 : 0;
      CUDA_CHECK(cudaLaunchKernelEx(&config, layer, in, device_weights + k * count, output_of(k), count, trigger_early,
                                    delay_ns));
    }
    CUDA_CHECK(cudaStreamEndCapture(stream, graph.out()));
    return sd::instantiate(graph);
  };
  const sd::GraphExec plain = capture_chain(/*dependent_launch=*/false, /*trigger_early=*/false);
  const sd::GraphExec dependent = capture_chain(/*dependent_launch=*/true, /*trigger_early=*/false);
  const sd::GraphExec early = capture_chain(/*dependent_launch=*/true, /*trigger_early=*/true);

  sd::Benchmark(run, sd::StepCount{depth}, sd::gpu_clock(stream))
      .version("plain", [&] { CUDA_CHECK(cudaGraphLaunch(plain, stream)); })
      .version("dependent launch", [&] { CUDA_CHECK(cudaGraphLaunch(dependent, stream)); })
      .version("early trigger", [&] { CUDA_CHECK(cudaGraphLaunch(early, stream)); })
      .check_and_time([&] { outputs.poison(); },
                      [&](const std::string& version) {
                        run.expect_equal(version, sd::to_host(output_of(depth - 1), count), expected);
                      });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
