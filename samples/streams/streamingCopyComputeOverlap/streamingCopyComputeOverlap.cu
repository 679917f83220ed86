// A steady stream of jobs can keep the upload, the kernel and the download all busy, from one job to the next.
//   serial      one job at a time: one upload, one kernel, one download
//   pipelined   one job at a time, in chunks: while one is computed, the next goes up and the last comes down
//   sustained   two jobs are in flight, in two sets of buffers, so the pipeline fills and drains only once
#include <array>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats in a job", /*quick*/ 4'000'037, /*bench*/ 16'000'000};
constexpr sd::SizeOption chunks{"chunks", "pieces to cut them into", /*quick*/ 8, /*bench*/ 20, /*limit*/ 4096};
const auto sample = sd::Sample("Overlap upload, kernel and download, with buffers from a host pool and a device pool")
                        .needs(sd::Capability::device_memory_pools)
                        .needs(sd::Capability::host_memory_pools)
                        .uses_if_present(sd::Capability::plain_host_memory_pools)
                        .otherwise("pinnedCopyOverlap")
                        .option(elements)
                        .option(chunks)
                        .when_simulated(elements, 200'003)
                        .workload(2);

// Each step adds 1 to the square, so the host can tell the answer without taking the steps.
constexpr int steps = 50;
constexpr sd::Tolerance rounding_of_all_steps{/*relative*/ steps * 0x1p-23};

__global__ void take_roots(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float x = in[i];
  for (int step = 0; step < steps; ++step) x = sqrtf(x * x + 1.0f);
  out[i] = x;
}

// The buffers of one job, which job after job uses.
struct Slot {
  size_t count = 0;
  const float* host_in = nullptr;
  float *host_out = nullptr, *device_in = nullptr, *device_out = nullptr;
  sd::Event downloaded = sd::make_event();

  void poison() const {
    sd::poison_device(device_in, count);
    sd::poison_device(device_out, count);
    sd::poison(host_out, count);
  }
};

// The three stages, each for `size` elements of a job from `first` on. They only queue work, and return at once.
struct Stages {
  sd::Stream up = sd::make_stream(), work = sd::make_stream(), down = sd::make_stream();
  sd::Event uploaded = sd::make_event(), computed = sd::make_event();
  sd::Timeline timeline;

  void upload(const Slot& slot, size_t first, size_t size, cudaStream_t stream) {
    const size_t bytes = size * sizeof(float);
    timeline.stage("upload", stream, [&] {
      CUDA_CHECK(cudaMemcpyAsync(slot.device_in + first, slot.host_in + first, bytes, cudaMemcpyHostToDevice, stream));
    });
  }
  void compute(const Slot& slot, size_t first, size_t size, cudaStream_t stream) {
    const size_t blocks = sd::divide_rounding_up(size, 256);
    timeline.stage("kernel", stream, [&] {
      take_roots<<<blocks, 256, 0, stream>>>(slot.device_in + first, slot.device_out + first, size);
      CUDA_CHECK(cudaGetLastError());
    });
  }
  void download(const Slot& slot, size_t first, size_t size, cudaStream_t stream) {
    const size_t bytes = size * sizeof(float);
    timeline.stage("download", stream, [&] {
      CUDA_CHECK(
          cudaMemcpyAsync(slot.host_out + first, slot.device_out + first, bytes, cudaMemcpyDeviceToHost, stream));
    });
  }
};

void serial(Stages& stages, const Slot& slot) {
  stages.upload(slot, 0, slot.count, stages.work);
  stages.compute(slot, 0, slot.count, stages.work);
  stages.download(slot, 0, slot.count, stages.work);
  CUDA_CHECK(cudaEventRecord(slot.downloaded, stages.work));
}

void pipelined(Stages& stages, const Slot& slot, size_t chunk_count) {
  // Copies are fastest from aligned addresses, so chunks are multiples of 256 KiB. The last takes what is left.
  const size_t unit = (256 << 10) / sizeof(float);
  const size_t chunk_size = sd::divide_rounding_up(slot.count, chunk_count * unit) * unit;
  for (size_t first = 0; first < slot.count; first += chunk_size) {
    const size_t size = std::min(chunk_size, slot.count - first);
    // A wait holds a stream back, not the host. It takes the event as last recorded, so two events serve all chunks.
    stages.upload(slot, first, size, stages.up);
    CUDA_CHECK(cudaEventRecord(stages.uploaded, stages.up));
    CUDA_CHECK(cudaStreamWaitEvent(stages.work, stages.uploaded));
    stages.compute(slot, first, size, stages.work);
    CUDA_CHECK(cudaEventRecord(stages.computed, stages.work));
    CUDA_CHECK(cudaStreamWaitEvent(stages.down, stages.computed));
    stages.download(slot, first, size, stages.down);
  }
  CUDA_CHECK(cudaEventRecord(slot.downloaded, stages.down));
}

// The jobs to run, and what the host has kept of their results.
struct Jobs {
  static constexpr size_t input_step = 1024;  // Each input starts this much later, so each result is different.

  const float* input;
  size_t count;
  size_t first_kept;  // The host keeps each result from this value on.
  std::vector<float> kept = {};

  std::vector<float> expected(size_t job_size) const {
    std::vector<float> values(count * (job_size - first_kept));
    for (size_t number = 0, next = 0; number < count; ++number) {
      const float* in = input + number * input_step;
      for (size_t i = first_kept; i < job_size; ++i) values[next++] = std::sqrt(double{in[i]} * in[i] + steps);
    }
    return values;
  }
};

using Slots = std::array<Slot, 2>;

// Keeps a job in flight in each of the first `slot_count` slots. `queue` is one of the two schedules above.
void run_jobs(Jobs& jobs, Slots& slots, size_t slot_count, const std::function<void(const Slot&)>& queue) {
  const auto start = [&](size_t number) {
    Slot& slot = slots[number % slot_count];
    slot.host_in = jobs.input + number * Jobs::input_step;
    queue(slot);
  };
  jobs.kept.clear();
  for (size_t number = 0; number < std::min(slot_count, jobs.count); ++number) start(number);
  for (size_t number = 0; number < jobs.count; ++number) {
    // The download is a job's last stage. Once it is over and the result is used, all the slot's buffers are free.
    const Slot& slot = slots[number % slot_count];
    CUDA_CHECK(cudaEventSynchronize(slot.downloaded));
    jobs.kept.insert(jobs.kept.end(), slot.host_out + jobs.first_kept, slot.host_out + slot.count);
    if (number + slot_count < jobs.count) start(number + slot_count);
  }
}

// No schedule can beat the two copies alone, side by side.
void both_copies(Stages& stages, const Slots& slots, size_t job_count) {
  for (size_t number = 0; number < job_count; ++number) {
    const Slot& slot = slots[number % slots.size()];
    stages.upload(slot, 0, slot.count, stages.up);
    stages.download(slot, 0, slot.count, stages.down);
  }
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements), bytes = count * sizeof(float), job_count = run.bench() ? 32 : 3;
  const size_t input_count = count + job_count * Jobs::input_step;
  Stages stages;
  Slots slots;

  // A host pool's memory is pinned, and only copies from pinned memory run beside other work.
  const sd::MemPool host_pool =
      sd::make_pool(run.host_pool_location(), input_count * sizeof(float) + slots.size() * bytes);
  const sd::MemPool device_pool = sd::make_pool(run.device_location(), 2 * slots.size() * bytes);
  // A new host pool is open to the CPU alone.
  const cudaMemAccessDesc access{run.device_location(), cudaMemAccessFlagsProtReadWrite};
  CUDA_CHECK(cudaMemPoolSetAccess(host_pool, &access, 1));
  float* input = nullptr;
  CUDA_CHECK(cudaMallocFromPoolAsync(&input, input_count * sizeof(float), host_pool, stages.work));
  for (Slot& slot : slots) {
    slot.count = count;
    CUDA_CHECK(cudaMallocFromPoolAsync(&slot.host_out, bytes, host_pool, stages.work));
    CUDA_CHECK(cudaMallocFromPoolAsync(&slot.device_in, bytes, device_pool, stages.work));
    CUDA_CHECK(cudaMallocFromPoolAsync(&slot.device_out, bytes, device_pool, stages.work));
  }
  CUDA_CHECK(cudaStreamSynchronize(stages.work));  // the memory is ours only once the stream gets here

  sd::fill_random(input, input_count);
  Jobs jobs{};
  const auto whole = [&](const Slot& slot) { serial(stages, slot); };
  const auto in_chunks = [&](const Slot& slot) { pipelined(stages, slot, run.value(chunks)); };
  const auto in_quarters = [&](const Slot& slot) { pipelined(stages, slot, 4); };
  sd::Benchmark benchmark(run, job_count * bytes, sd::wall_clock);
  benchmark.version("serial", [&] { run_jobs(jobs, slots, 1, whole); })
      .version("pipelined", [&] { run_jobs(jobs, slots, 1, in_chunks); })
      .version("sustained", [&] { run_jobs(jobs, slots, 2, in_quarters); })  // the other job fills the gaps
      .ceiling("both copies at once", [&] { both_copies(stages, slots, job_count); });
  const auto poison = [&] {
    for (const Slot& slot : slots) slot.poison();
  };
  const auto check = [&](const std::string& version) {
    run.expect_near(version, jobs.kept, jobs.expected(count), rounding_of_all_steps);
  };
  const auto check_every_value = [&] {
    jobs = {input, /*count*/ 3, /*first_kept*/ 0};  // Three jobs are enough to reuse a slot.
    jobs.kept.reserve(jobs.count * count);
    benchmark.check(poison, check);
  };

  check_every_value();
  // Keeping whole results would set the pace, so the timed runs keep each job's last value, which arrives last.
  jobs = {input, job_count, /*first_kept*/ count - 1};
  benchmark.check_and_time(poison, [&](const std::string& version) { check(version + ", each job's last value"); });
  check_every_value();  // again, now that the GPU is warm

  stages.timeline.record("serial", [&] { whole(slots[0]); });
  stages.timeline.record("pipelined", [&] { in_chunks(slots[0]); });
  stages.timeline.report(run);

  CUDA_CHECK(cudaFreeAsync(input, stages.work));
  for (const Slot& slot : slots) {
    for (float* buffer : {slot.host_out, slot.device_in, slot.device_out}) {
      CUDA_CHECK(cudaFreeAsync(buffer, stages.work));
    }
  }
  CUDA_CHECK(cudaStreamSynchronize(stages.work));
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
