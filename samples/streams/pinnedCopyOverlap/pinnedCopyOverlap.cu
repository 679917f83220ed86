// A GPU can upload, compute and download at the same time, if the host's memory is pinned and the job is in chunks.
//   serial                 one upload, one kernel and one download
//   chunks, one stream     the same three stages for each chunk. One stream still runs them one after another
//   chunks, three streams  a stream for each stage, so one chunk goes up, one is computed and one comes down at once
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats to send each way", /*quick*/ 1'500'007, /*bench*/ 16'000'000};
// Copies are fastest from aligned addresses, so both defaults are multiples of 256 KiB.
constexpr sd::SizeOption chunk_elements{"chunk-elements", "floats in a chunk", /*quick*/ 4 << 16, /*bench*/ 13 << 16};
const auto sample = sd::Sample("Overlap upload, kernel and download, with pinned memory and streams")
                        .option(elements)
                        .option(chunk_elements)
                        .workload(2);

// Each step adds 1 to the square of x, so the host can tell the answer without taking the steps.
constexpr int steps = 50;

__global__ void take_roots(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float x = in[i];
  for (int step = 0; step < steps; ++step) x = sqrtf(x * x + 1.0f);
  out[i] = x;
}

// The buffers, and the three stages, each for `size` floats from `first` on. A stage only queues work, and returns.
struct Job {
  size_t count;
  sd::PinnedPtr<float> host_in, host_out;
  sd::DeviceBuffer<float> device_in, device_out;
  sd::Stream upload_stream = sd::make_stream(), kernel_stream = sd::make_stream(), download_stream = sd::make_stream();
  sd::Event uploaded = sd::make_event(), computed = sd::make_event();
  sd::Timeline timeline;  // it notes when each stage ran, for the chart at the end

  explicit Job(size_t floats) : count(floats), device_in(floats), device_out(floats) {
    // Pinning is slow, so it is done once. The program then makes its input in this memory, and reads its output there.
    CUDA_CHECK(cudaMallocHost(host_in.out(), count * sizeof(float)));
    CUDA_CHECK(cudaMallocHost(host_out.out(), count * sizeof(float)));
  }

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

void in_one_stream(Job& job, size_t chunk_size) {
  for (size_t first = 0; first < job.count; first += chunk_size) {
    const size_t size = std::min(chunk_size, job.count - first);
    job.upload(first, size, job.kernel_stream);
    job.compute(first, size, job.kernel_stream);
    job.download(first, size, job.kernel_stream);
  }
}

// A wait refers to the event as it was last recorded, so the same two events serve every chunk.
void in_three_streams(Job& job, size_t chunk_size) {
  for (size_t first = 0; first < job.count; first += chunk_size) {
    const size_t size = std::min(chunk_size, job.count - first);
    job.upload(first, size, job.upload_stream);
    CUDA_CHECK(cudaEventRecord(job.uploaded, job.upload_stream));

    CUDA_CHECK(cudaStreamWaitEvent(job.kernel_stream, job.uploaded));
    job.compute(first, size, job.kernel_stream);
    CUDA_CHECK(cudaEventRecord(job.computed, job.kernel_stream));

    CUDA_CHECK(cudaStreamWaitEvent(job.download_stream, job.computed));
    job.download(first, size, job.download_stream);
  }
}

// No schedule can beat the two copies alone, side by side.
void both_copies(Job& job) {
  job.upload(0, job.count, job.upload_stream);
  job.download(0, job.count, job.download_stream);
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements), chunk_size = run.value(chunk_elements);
  Job job(count);
  sd::fill_random(job.host_in, count);
  std::vector<float> expected = sd::squares_of(job.host_in, count);
  for (float& value : expected) value = std::sqrt(value + steps);
  const sd::Tolerance tolerance{/*relative*/ 2 * steps * 0x1p-24};  // each step rounds twice

  const auto poison = [&] {
    job.device_in.poison();
    job.device_out.poison();
    sd::poison(job.host_out.get(), count);
  };
  const auto check = [&](const std::string& version) {
    run.expect_near(version, job.host_out.get(), expected, tolerance);
  };
  const auto serial = [&] { in_one_stream(job, count); };
  const auto overlapped = [&] { in_three_streams(job, chunk_size); };
  sd::Benchmark(run, count * sizeof(float), sd::wall_clock)
      .version("serial", serial)
      .version("chunks, one stream", [&] { in_one_stream(job, chunk_size); })
      .version("chunks, three streams", overlapped)
      .ceiling("both copies at once", [&] { both_copies(job); })
      .check_and_time(poison, check);

  job.timeline.record("serial", serial);
  if (count / chunk_size <= 100) job.timeline.record("three streams", overlapped);  // more are too thin to draw
  job.timeline.report(run);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
