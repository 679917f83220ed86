// One GPU can reach another's memory directly. A bad IOMMU or PCIe set-up can lose those writes with no error,
// so this checks the data for every pair of GPUs, both ways.
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats to send each time", /*quick*/ 1'000'003, /*bench*/ 1 << 24};
const auto sample = sd::Sample("Kernels, copies, pools and graph nodes that reach from one GPU into another")
                        .needs(sd::Capability::peer_access)
                        .uses_if_present(sd::Capability::device_memory_pools)
                        .option(elements);

__global__ void copy(const float* from, float* to, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i];
}

void copy_by_kernel(const float* from, float* to, size_t count) {
  copy<<<sd::divide_rounding_up(count, 256), 256>>>(from, to, count);
  CUDA_CHECK(cudaGetLastError());
}

// The `visitor` does the work, on memory that belongs to the `owner`.
struct Visit {
  sd::Run& run;
  int visitor, owner;
  size_t count;

  // Each buffer is filled, poisoned and read back by its own GPU, so that only `send` crosses between them.
  template <class Send>
  void check(const std::string& what, int from_gpu, float* from, int to_gpu, float* to, Send send) const {
    const std::vector<float> values = sd::random_values(count);
    CUDA_CHECK(cudaSetDevice(from_gpu));
    CUDA_CHECK(cudaMemcpy(from, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaSetDevice(to_gpu));
    sd::poison_device(to, count);

    CUDA_CHECK(cudaSetDevice(visitor));
    send(from, to, count);
    CUDA_CHECK(cudaDeviceSynchronize());

    CUDA_CHECK(cudaSetDevice(to_gpu));
    const std::string pair = "GPU " + std::to_string(visitor) + " on GPU " + std::to_string(owner) + ": ";
    run.expect_equal(pair + what, sd::to_host(to, count), values);
  }
};

void copy_by_graph(const float* from, float* to, size_t count) {
  sd::Graph graph;
  cudaGraphNode_t node = nullptr;
  CUDA_CHECK(cudaGraphCreate(graph.out(), 0));
  // The addresses tell the driver which GPU each side is on.
  CUDA_CHECK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, from, count * sizeof(float), cudaMemcpyDefault));
  const sd::GraphExec exec = sd::instantiate(graph);
  CUDA_CHECK(cudaGraphLaunch(exec, cudaStreamLegacy));
  CUDA_CHECK(cudaStreamSynchronize(cudaStreamLegacy));
}

void visit_plain_memory(const Visit& visit, float* near) {
  const int visitor = visit.visitor, owner = visit.owner;
  CUDA_CHECK(cudaSetDevice(owner));
  const sd::DeviceBuffer<float> far(visit.count);

  // This opens one direction only: from the current GPU into all that `owner` has from cudaMalloc.
  CUDA_CHECK(cudaSetDevice(visitor));
  CUDA_CHECK(cudaDeviceEnablePeerAccess(owner, 0));
  visit.check("a kernel's writes", visitor, near, owner, far, copy_by_kernel);
  visit.check("a kernel's reads", owner, far, visitor, near, copy_by_kernel);
  visit.check("a peer copy", visitor, near, owner, far, [&](const float* from, float* to, size_t count) {
    CUDA_CHECK(cudaMemcpyPeerAsync(to, owner, from, visitor, count * sizeof(float)));
  });
  visit.check("a copy node", visitor, near, owner, far, copy_by_graph);
  CUDA_CHECK(cudaSetDevice(visitor));
  CUDA_CHECK(cudaDeviceDisablePeerAccess(owner));  // a GPU can have only so many peers at a time
}

// cudaDeviceEnablePeerAccess doesn't cover pools. Each pool has its own list of visitors.
void visit_pool_memory(const Visit& visit, float* near) {
  int owner_has_pools = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&owner_has_pools, cudaDevAttrMemoryPoolsSupported, visit.owner));
  if (owner_has_pools == 0) return;

  CUDA_CHECK(cudaSetDevice(visit.owner));
  const size_t bytes = visit.count * sizeof(float);
  const sd::MemPool pool = sd::make_pool({cudaMemLocationTypeDevice, visit.owner}, bytes);
  const cudaMemAccessDesc grant{{cudaMemLocationTypeDevice, visit.visitor}, cudaMemAccessFlagsProtReadWrite};
  CUDA_CHECK(cudaMemPoolSetAccess(pool, &grant, 1));

  float* far = nullptr;
  CUDA_CHECK(cudaMallocFromPoolAsync(&far, bytes, pool, cudaStreamLegacy));
  visit.check("a kernel's writes into a pool", visit.visitor, near, visit.owner, far, copy_by_kernel);
  CUDA_CHECK(cudaFreeAsync(far, cudaStreamLegacy));
  CUDA_CHECK(cudaStreamSynchronize(cudaStreamLegacy));
}

void lesson(sd::Run& run) {
  int gpu_count = 0;
  CUDA_CHECK(cudaGetDeviceCount(&gpu_count));
  for (int visitor = 0; visitor < gpu_count; ++visitor) {
    for (int owner = 0; owner < gpu_count; ++owner) {
      if (owner == visitor) continue;
      int reachable = 0;
      CUDA_CHECK(cudaDeviceCanAccessPeer(&reachable, visitor, owner));
      if (reachable == 0) {
        std::printf("GPU %d has no direct way to GPU %d.\n", visitor, owner);
        continue;
      }
      const Visit visit{run, visitor, owner, run.value(elements)};
      CUDA_CHECK(cudaSetDevice(visitor));
      const sd::DeviceBuffer<float> near(visit.count);
      visit_plain_memory(visit, near);
      if (run.has(sd::Capability::device_memory_pools)) visit_pool_memory(visit, near);
    }
  }
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
