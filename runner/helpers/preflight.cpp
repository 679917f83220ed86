// `shakedown run --preflight` runs this first. It takes the two large reservations that a process can't do without
// if it uses cudaMallocAsync and graph allocations. It speaks the samples' contract, so the runner needs no CUDA.
#include <shakedown/sample.hpp>
namespace sd = shakedown;

namespace {

void take_both_reservations(sd::Run& run) {
  constexpr unsigned char mark = 42;
  const sd::Stream stream = sd::make_stream();
  std::vector<unsigned char> read_back(1);
  void* byte = nullptr;
  CUDA_CHECK(cudaMallocAsync(&byte, 1, stream));
  CUDA_CHECK(cudaMemsetAsync(byte, mark, 1, stream));
  CUDA_CHECK(cudaMemcpyAsync(read_back.data(), byte, 1, cudaMemcpyDeviceToHost, stream));
  CUDA_CHECK(cudaFreeAsync(byte, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
  run.expect_equal("a byte from the default pool", read_back, std::vector{mark});

  sd::Graph graph;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_CHECK(cudaMallocAsync(&byte, 1, stream));
  CUDA_CHECK(cudaFreeAsync(byte, stream));
  CUDA_CHECK(cudaStreamEndCapture(stream, graph.out()));
  const sd::GraphExec exec = sd::instantiate(graph);
  CUDA_CHECK(cudaGraphLaunch(exec, stream));
  CUDA_CHECK(cudaStreamSynchronize(stream));
}

}  // namespace

int main(int argc, char** argv) {
  return sd::Sample("Take the reservations of the default pool and the graph pool", "preflight")
      .needs(sd::Capability::device_memory_pools)
      .main(argc, argv, take_both_reservations);
}
