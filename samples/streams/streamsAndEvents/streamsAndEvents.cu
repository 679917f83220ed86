// A stream is a queue of work for the GPU. Work in one stream runs in order, and work in different streams may overlap.
// This sample runs two small jobs side by side, joins them with an event, and shows what the default stream does to
// that. Then it lets an urgent job overtake a large one, and has a stream call a function on the host.
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption step_count{"steps", "that a small job counts", /*quick*/ 100'000, /*bench*/ 500'000,
                                    /*limit*/ 1 << 23};  // a float counts exactly up to 2^24
const auto sample = sd::Sample("Streams, events, the default stream, priorities and host functions").option(step_count);

constexpr unsigned threads = 256;

// A slow way to add `steps`. Each addition needs the one before it.
__global__ void count_up(const float* in, float* out, int steps) {
  const size_t i = size_t{blockIdx.x} * threads + threadIdx.x;
  float x = in[i];
  for (int step = 0; step < steps; ++step) x += 1;
  out[i] = x;
}

__global__ void add(const float* a, const float* b, float* sum) { sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x]; }

std::vector<float> whole_numbers(size_t count) {
  const std::vector<uint8_t> bytes = sd::random_values<uint8_t>(count);
  return {bytes.begin(), bytes.end()};
}

// One launch of count_up, with its buffers. A job of one block leaves nearly all of the GPU free.
struct Job {
  unsigned blocks;
  int steps;
  std::vector<float> values = whole_numbers(size_t{blocks} * threads);
  sd::DeviceBuffer<float> in{values}, out{values.size()};

  void launch(cudaStream_t stream) const {
    count_up<<<blocks, threads, /*shared bytes*/ 0, stream>>>(in, out, steps);
    CUDA_CHECK(cudaGetLastError());
  }
  std::vector<float> expected() const {
    std::vector<float> results = values;
    for (float& result : results) result += steps;
    return results;
  }
};

// An event is a marker in a stream. The GPU notes the time when the stream reaches it.
struct Stopwatch {
  sd::Event start, stop;

  Stopwatch() {
    CUDA_CHECK(cudaEventCreate(start.out()));
    CUDA_CHECK(cudaEventCreate(stop.out()));
  }
  void report(sd::Run& run, const std::string& name) const {
    CUDA_CHECK(cudaEventSynchronize(stop));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    if (sd::simulated) return;  // The simulated GPU's times mean nothing.
    std::printf("%-52s%8.3f ms\n", name.c_str(), milliseconds);
    run.metric(sd::metric_names::time_prefix + name, milliseconds, "ms");
  }
};

// Runs a job in each stream, and then adds their results. `between` is called between the two launches.
void two_jobs(sd::Run& run, const std::string& name, cudaStream_t first, cudaStream_t second,
              const sd::Work& between = {}) {
  const int steps = run.value(step_count);
  const Job a{1, steps}, b{1, steps};
  const sd::DeviceBuffer<float> sum(threads);
  const Stopwatch stopwatch;
  sd::Event b_is_done;
  CUDA_CHECK(cudaEventCreateWithFlags(b_is_done.out(), cudaEventDisableTiming));  // cheaper, if it is only for order

  CUDA_CHECK(cudaEventRecord(stopwatch.start, first));
  a.launch(first);
  if (between) between();
  b.launch(second);
  CUDA_CHECK(cudaEventRecord(b_is_done, second));
  CUDA_CHECK(cudaStreamWaitEvent(first, b_is_done));  // holds back the stream, and not the host
  add<<<1, threads, 0, first>>>(a.out, b.out, sum);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaEventRecord(stopwatch.stop, first));
  stopwatch.report(run, name);

  std::vector<float> expected = a.expected();
  const std::vector<float> expected_b = b.expected();
  for (size_t i = 0; i < threads; ++i) expected[i] += expected_b[i];
  run.expect_equal("their sum", sum.to_host(), expected);
}

void overlap(sd::Run& run) {
  sd::Stream first, second;
  CUDA_CHECK(cudaStreamCreate(first.out()));
  CUDA_CHECK(cudaStreamCreate(second.out()));
  two_jobs(run, "a warm-up", first, first);  // CUDA loads each kernel at its first launch
  two_jobs(run, "one stream", first, first);
  two_jobs(run, "two streams", first, second);

  // A call that names no stream uses the default stream. That waits for the streams above, and they wait for it.
  const sd::DeviceBuffer<int> unrelated(1);
  const auto use_default_stream = [&] { CUDA_CHECK(cudaMemset(unrelated, 0, sizeof(int))); };
  two_jobs(run, "two streams, default stream between", first, second, use_default_stream);

  CUDA_CHECK(cudaStreamCreateWithFlags(first.out(), cudaStreamNonBlocking));
  CUDA_CHECK(cudaStreamCreateWithFlags(second.out(), cudaStreamNonBlocking));
  two_jobs(run, "non-blocking streams, default stream between", first, second, use_default_stream);
}

// Times a short job that arrives just after a large one has filled the GPU.
void urgent_job(sd::Run& run, const std::string& name, int priority) {
  const Job large{20 * sd::blocks_that_fit(count_up, threads), /*steps*/ 5000}, urgent{1, /*steps*/ 100};
  const Stopwatch stopwatch;
  sd::Stream background, foreground;
  CUDA_CHECK(cudaStreamCreateWithFlags(background.out(), cudaStreamNonBlocking));
  CUDA_CHECK(cudaStreamCreateWithPriority(foreground.out(), cudaStreamNonBlocking, priority));

  large.launch(background);
  CUDA_CHECK(cudaEventRecord(stopwatch.start, foreground));
  urgent.launch(foreground);
  CUDA_CHECK(cudaEventRecord(stopwatch.stop, foreground));
  stopwatch.report(run, name);

  run.expect_equal("the urgent job", urgent.out.to_host(), urgent.expected());
  run.expect_equal("the large job", large.out.to_host(), large.expected());
}

void priorities(sd::Run& run) {
  int lowest = 0, highest = 0;  // a smaller number is a higher priority, and streams have the lowest unless they ask
  CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  urgent_job(run, "an urgent job, at the same priority", lowest);
  urgent_job(run, "an urgent job, at a higher priority", highest);
}

// CUDA calls this on a thread of its own, when the stream gets to it. It must make no CUDA call.
void count_finished_job(void* finished_jobs) { ++*static_cast<int*>(finished_jobs); }

void host_functions(sd::Run& run) {
  const Job job{1, static_cast<int>(run.value(step_count))};
  sd::Stream stream;
  CUDA_CHECK(cudaStreamCreateWithFlags(stream.out(), cudaStreamNonBlocking));

  static int finished_jobs = 0;  // it must outlive the queued calls, even if an error ends this function early
  for (int i = 0; i < 3; ++i) {
    job.launch(stream);
    CUDA_CHECK(cudaLaunchHostFunc(stream, count_finished_job, &finished_jobs));
  }
  CUDA_CHECK(cudaStreamSynchronize(stream));  // waits for this stream alone, host functions included
  run.expect_equal("jobs that the host function counted", &finished_jobs, std::vector{3});
}

void lesson(sd::Run& run) {
  overlap(run);
  priorities(run);
  host_functions(run);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
