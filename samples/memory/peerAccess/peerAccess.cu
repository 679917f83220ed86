// One GPU can reach another's memory directly. A bad IOMMU or PCIe set-up can lose those writes with no error,
// and a bad link can slow them down. So this checks the data and times a copy for every pair of GPUs, both ways.
#include <shakedown/sample.hpp>

#include "speed_matrix.hpp"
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

// The `accessor` does the work, on memory that belongs to the `owner`.
struct Pair {
  sd::Run& run;
  int accessor, owner;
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

    CUDA_CHECK(cudaSetDevice(accessor));
    send(from, to, count);
    CUDA_CHECK(cudaDeviceSynchronize());

    CUDA_CHECK(cudaSetDevice(to_gpu));
    const std::string label = "GPU " + std::to_string(accessor) + " on GPU " + std::to_string(owner) + ": ";
    run.expect_equal(label + what, sd::to_host(to, count), values);
  }
};

// The GB/s of a peer copy. Several copies are queued at once, so that the link doesn't wait for the host between them.
double time_peer_copy(const Pair& pair, const float* from, float* to) {
  constexpr int copies = 10;
  const size_t bytes = pair.count * sizeof(float);
  sd::Event start, end;
  CUDA_CHECK(cudaEventCreate(start.out()));
  CUDA_CHECK(cudaEventCreate(end.out()));

  std::vector<double> speeds(5);  // Their median ignores the first reading, which also wakes the link.
  for (double& speed : speeds) {
    CUDA_CHECK(cudaEventRecord(start));
    for (int i = 0; i < copies; ++i) CUDA_CHECK(cudaMemcpyPeerAsync(to, pair.owner, from, pair.accessor, bytes));
    CUDA_CHECK(cudaEventRecord(end));
    CUDA_CHECK(cudaEventSynchronize(end));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    speed = copies * static_cast<double>(bytes) / 1e6 / milliseconds;
  }
  return sd::median(speeds);
}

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

// Any two GPUs can make a peer copy. The copies that are timed are the ones that are checked.
double check_and_time_copy(const Pair& pair, float* local, float* remote) {
  double speed = 0;
  pair.check("a peer copy", pair.accessor, local, pair.owner, remote,
             [&](const float* from, float* to, size_t) { speed = time_peer_copy(pair, from, to); });
  return speed;
}

void check_direct_access(const Pair& pair, float* local, float* remote) {
  pair.check("a kernel's writes", pair.accessor, local, pair.owner, remote, copy_by_kernel);
  pair.check("a kernel's reads", pair.owner, remote, pair.accessor, local, copy_by_kernel);
  pair.check("a copy node", pair.accessor, local, pair.owner, remote, copy_by_graph);
}

// cudaDeviceEnablePeerAccess doesn't cover pools. Each pool has its own list of GPUs that have access.
void check_pool_memory(const Pair& pair, float* local) {
  int owner_has_pools = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&owner_has_pools, cudaDevAttrMemoryPoolsSupported, pair.owner));
  if (owner_has_pools == 0) return;

  CUDA_CHECK(cudaSetDevice(pair.owner));
  const size_t bytes = pair.count * sizeof(float);
  const sd::MemPool pool = sd::make_pool({cudaMemLocationTypeDevice, pair.owner}, bytes);
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, pair.accessor}, cudaMemAccessFlagsProtReadWrite};
  CUDA_CHECK(cudaMemPoolSetAccess(pool, &access, 1));

  float* remote = nullptr;
  CUDA_CHECK(cudaMallocFromPoolAsync(&remote, bytes, pool, cudaStreamLegacy));
  pair.check("a kernel's writes into a pool", pair.accessor, local, pair.owner, remote, copy_by_kernel);
  CUDA_CHECK(cudaFreeAsync(remote, cudaStreamLegacy));
  CUDA_CHECK(cudaStreamSynchronize(cudaStreamLegacy));
}

PairSpeed test_pair(const Pair& pair) {
  const int accessor = pair.accessor, owner = pair.owner;
  CUDA_CHECK(cudaSetDevice(owner));
  const sd::DeviceBuffer<float> remote(pair.count);
  CUDA_CHECK(cudaSetDevice(accessor));
  const sd::DeviceBuffer<float> local(pair.count);

  int reachable = 0;
  CUDA_CHECK(cudaDeviceCanAccessPeer(&reachable, accessor, owner));
  if (reachable == 0) return {accessor, owner, /*direct*/ false, check_and_time_copy(pair, local, remote)};

  // This opens one direction only: from the current GPU into all that `owner` has from cudaMalloc.
  CUDA_CHECK(cudaDeviceEnablePeerAccess(owner, 0));
  check_direct_access(pair, local, remote);
  const double speed = check_and_time_copy(pair, local, remote);
  CUDA_CHECK(cudaSetDevice(accessor));
  CUDA_CHECK(cudaDeviceDisablePeerAccess(owner));  // a GPU can have only so many peers at a time

  if (pair.run.has(sd::Capability::device_memory_pools)) check_pool_memory(pair, local);
  return {accessor, owner, /*direct*/ true, speed};
}

void lesson(sd::Run& run) {
  int gpu_count = 0;
  CUDA_CHECK(cudaGetDeviceCount(&gpu_count));
  std::vector<PairSpeed> speeds;
  for (int accessor = 0; accessor < gpu_count; ++accessor) {
    for (int owner = 0; owner < gpu_count; ++owner) {
      if (owner != accessor) speeds.push_back(test_pair({run, accessor, owner, run.value(elements)}));
    }
  }

  if (sd::simulated) return;  // The simulated GPUs have no speed.
  // A slow pair fails nothing: many sound machines join some of their GPUs by faster links than others.
  std::printf("%s", speed_matrix(gpu_count, speeds).c_str());
  if (!run.bench()) std::printf("These are quick readings; --bench gives figures worth quoting.\n");
  run.metric("median between peers", typical_speed(speeds), "GB/s");
  run.metric("slow pairs", static_cast<double>(slow_pairs(speeds).size()), "");
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
