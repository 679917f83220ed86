// A GPU can upload, compute and download at once. Cut the job into chunks, and give each stage a stream.
//   serial      one upload, one kernel, one download
//   pipelined   while one chunk is computed, the next goes up and the last comes down
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats to send each way", /*quick*/ 4'000'037, /*bench*/ 16'000'000};
constexpr sd::SizeOption chunks{"chunks", "pieces to cut them into", /*quick*/ 8, /*bench*/ 20, /*limit*/ 4096};
const auto sample = sd::Sample("Overlap upload, kernel and download, with buffers from a host pool and a device pool")
                        .needs(sd::Capability::device_memory_pools)
                        .needs(sd::Capability::host_memory_pools)
                        .uses_if_present(sd::Capability::plain_host_memory_pools)
                        .otherwise("pinnedCopyOverlap")
                        .option(elements)
                        .option(chunks);

// Each step adds 1 to the square, so the host can tell the answer without taking the steps.
constexpr int steps = 50;
constexpr sd::Tolerance rounding_of_all_steps{/*relative*/ steps * 0x1p-23};

std::vector<float> reference(const float* in, size_t count) {
  std::vector<float> out(count);
  for (size_t i = 0; i < count; ++i) out[i] = static_cast<float>(std::sqrt(double{in[i]} * in[i] + steps));
  return out;
}

__global__ void take_roots(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float x = in[i];
  for (int step = 0; step < steps; ++step) x = sqrtf(x * x + 1.0f);
  out[i] = x;
}

// The three stages, each for `size` elements from `first` on. They only queue work, and return at once.
struct Job {
  size_t count = 0;
  float *host_in = nullptr, *host_out = nullptr, *device_in = nullptr, *device_out = nullptr;
  sd::Stream up = sd::make_stream(), work = sd::make_stream(), down = sd::make_stream();
  sd::Event uploaded = sd::make_event(), computed = sd::make_event();
  sd::Timeline timeline;

  void upload(size_t first, size_t size, cudaStream_t stream) {
    const size_t bytes = size * sizeof(float);
    timeline.stage("upload", stream, [&] {
      CUDA_CHECK(cudaMemcpyAsync(device_in + first, host_in + first, bytes, cudaMemcpyHostToDevice, stream));
    });
  }
  void compute(size_t first, size_t size, cudaStream_t stream) {
    timeline.stage("kernel", stream, [&] {
      take_roots<<<sd::divide_rounding_up(size, 256), 256, 0, stream>>>(device_in + first, device_out + first, size);
      CUDA_CHECK(cudaGetLastError());
    });
  }
  void download(size_t first, size_t size, cudaStream_t stream) {
    const size_t bytes = size * sizeof(float);
    timeline.stage("download", stream, [&] {
      CUDA_CHECK(cudaMemcpyAsync(host_out + first, device_out + first, bytes, cudaMemcpyDeviceToHost, stream));
    });
  }
};

void serial(Job& job) {
  job.upload(0, job.count, job.work);
  job.compute(0, job.count, job.work);
  job.download(0, job.count, job.work);
}

void pipelined(Job& job, size_t chunk_count) {
  // Copies are fastest from aligned addresses, so chunks are multiples of 256 KiB. The last takes what is left.
  const size_t unit = (256 << 10) / sizeof(float);
  const size_t chunk_size = sd::divide_rounding_up(job.count, chunk_count * unit) * unit;
  for (size_t first = 0; first < job.count; first += chunk_size) {
    const size_t size = std::min(chunk_size, job.count - first);
    // A wait holds a stream back, not the host. It takes the event as last recorded, so two events serve all chunks.
    job.upload(first, size, job.up);
    CUDA_CHECK(cudaEventRecord(job.uploaded, job.up));
    CUDA_CHECK(cudaStreamWaitEvent(job.work, job.uploaded));
    job.compute(first, size, job.work);
    CUDA_CHECK(cudaEventRecord(job.computed, job.work));
    CUDA_CHECK(cudaStreamWaitEvent(job.down, job.computed));
    job.download(first, size, job.down);
  }
}

// No schedule can beat the two copies alone, side by side.
void both_copies(Job& job) {
  job.upload(0, job.count, job.up);
  job.download(0, job.count, job.down);
}

void lesson(sd::Run& run) {
  Job job;
  job.count = run.value(elements);
  const size_t bytes = job.count * sizeof(float);

  // A host pool's memory is pinned, and only copies from pinned memory run beside other work.
  const sd::MemPool host_pool = sd::make_pool(run.host_pool_location(), 2 * bytes);
  const sd::MemPool device_pool = sd::make_pool(run.device_location(), 2 * bytes);
  // A new host pool is open to the CPU alone.
  const cudaMemAccessDesc grant{run.device_location(), cudaMemAccessFlagsProtReadWrite};
  CUDA_CHECK(cudaMemPoolSetAccess(host_pool, &grant, 1));
  CUDA_CHECK(cudaMallocFromPoolAsync(&job.host_in, bytes, host_pool, job.work));
  CUDA_CHECK(cudaMallocFromPoolAsync(&job.host_out, bytes, host_pool, job.work));
  CUDA_CHECK(cudaMallocFromPoolAsync(&job.device_in, bytes, device_pool, job.work));
  CUDA_CHECK(cudaMallocFromPoolAsync(&job.device_out, bytes, device_pool, job.work));
  CUDA_CHECK(cudaStreamSynchronize(job.work));  // the memory is ours only once the stream gets here

  sd::fill_random(job.host_in, job.count);
  const std::vector<float> expected = reference(job.host_in, job.count);
  const auto poison = [&] {
    sd::poison_device(job.device_in, job.count);
    sd::poison_device(job.device_out, job.count);
    sd::poison(job.host_out, job.count);
  };
  const auto check = [&](const std::string& version) {
    run.expect_near(version, job.host_out, expected, rounding_of_all_steps);
  };
  const size_t chunk_count = run.value(chunks);
  sd::Benchmark(run, bytes)
      .version("serial", [&] { serial(job); })
      .version("pipelined", [&] { pipelined(job, chunk_count); })
      .ceiling("both copies at once", [&] { both_copies(job); })
      .check_and_time(poison, check);

  job.timeline.record("serial", [&] { serial(job); });
  job.timeline.record("pipelined", [&] { pipelined(job, chunk_count); });
  job.timeline.report(run);

  for (float* buffer : {job.host_in, job.host_out, job.device_in, job.device_out}) {
    CUDA_CHECK(cudaFreeAsync(buffer, job.work));
  }
  CUDA_CHECK(cudaStreamSynchronize(job.work));
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
