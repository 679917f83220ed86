// The CPU and the GPU draw tickets from one counter at the same time. No ticket may be given twice, or skipped.
#include <numeric>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption draws{"draws", "tickets for each side", /*quick*/ 200'003, /*bench*/ 1 << 22,
                               /*limit*/ (size_t{1} << 31) - 1};
const auto sample = sd::Sample("Atomics that hold between the CPU and the GPU")
                        .needs(sd::Capability::managed_memory)
                        .needs(sd::Capability::concurrent_managed_access)
                        .otherwise("managedAllocation")
                        .option(draws);

// Plain atomicAdd is atomic only among this GPU's threads. The suffix widens that to the whole machine.
__global__ void draw(unsigned* counter, unsigned* tickets, size_t count) {
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) tickets[i] = atomicAdd_system(counter, 1);
}

void lesson(sd::Run& run) {
  const size_t count = run.value(draws);
  const sd::DeviceBuffer<unsigned> gpu_tickets(count);
  std::vector<unsigned> tickets(count);
  sd::DevicePtr<unsigned> counter;
  CUDA_CHECK(cudaMallocManaged(counter.out(), sizeof(unsigned)));
  *counter = 0;

  draw<<<1, 32>>>(counter, gpu_tickets, count);  // one warp, so that the two sides take about as long
  CUDA_CHECK(cudaGetLastError());
  // The host must use an atomic too. In C++20, this is std::atomic_ref.
  for (unsigned& ticket : tickets) ticket = __atomic_fetch_add(counter.get(), 1, __ATOMIC_RELAXED);
  CUDA_CHECK(cudaDeviceSynchronize());

  // With native atomics the link carries each operation. Without, the counter's page moves to whoever wants it.
  int native = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&native, cudaDevAttrHostNativeAtomicSupported, run.device()));
  size_t gaps = 0;
  for (size_t i = 1; i < count; ++i) gaps += tickets[i] != tickets[i - 1] + 1 ? 1 : 0;
  std::printf("The link has %snative atomics. Times that the GPU cut in on the CPU: %zu.\n", native != 0 ? "" : "no ",
              gaps);

  const std::vector<unsigned> from_gpu = gpu_tickets.to_host();
  tickets.insert(tickets.end(), from_gpu.begin(), from_gpu.end());
  std::sort(tickets.begin(), tickets.end());
  std::vector<unsigned> each_once(2 * count);
  std::iota(each_once.begin(), each_once.end(), 0U);
  run.expect_equal("every ticket was given once", tickets, each_once);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
