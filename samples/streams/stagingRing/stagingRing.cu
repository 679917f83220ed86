// Stream pageable data of any length through a small ring of pinned staging buffers.
//   pageable copies     cudaMemcpy of the whole array, the kernel, and cudaMemcpy back
//   one slot            the host stages each chunk in a pinned buffer, and waits while the GPU works on it
//   a ring              with two slots, the host empties and refills one while the GPU works on the other
//   a ring per thread   one CPU core copies far more slowly than the bus does, so several share that work
#include <future>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers to stream", /*quick*/ 1'500'007, /*bench*/ 1 << 24};
constexpr sd::SizeOption slot_elements{"slot-elements", "numbers in a slot", /*quick*/ 1 << 18, /*bench*/ 1 << 18,
                                       /*limit*/ 1 << 28};
constexpr sd::SizeOption work{"work", "multiply-adds for each number", /*quick*/ 64, /*bench*/ 8192, /*limit*/ 1 << 20};
const auto sample = sd::Sample("Stream pageable data through a fixed ring of pinned staging buffers")
                        .option(elements, sd::Scale::with_memory)
                        .option(slot_elements)
                        .option(work, sd::Scale::with_sms);

constexpr size_t host_threads = 4;

// The job replaces each x by `factor * x + 1`, `repeats` times over.
struct Job {
  unsigned factor, repeats;

  __host__ __device__ unsigned operator()(unsigned x) const {
    for (unsigned i = 0; i < repeats; ++i) x = factor * x + 1;
    return x;
  }
};

__global__ void apply(Job job, unsigned* values, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = job(values[i]);
}

void launch(Job job, unsigned* values, size_t count, cudaStream_t stream) {
  apply<<<sd::divide_rounding_up(count, 256), 256, 0, stream>>>(job, values, count);
  CUDA_CHECK(cudaGetLastError());
}

// A slot carries one chunk at a time. Its own stream keeps that chunk's upload, kernel and download in order.
struct Slot {
  sd::PinnedPtr<unsigned> pinned;
  sd::DevicePtr<unsigned> device;
  sd::Stream stream = sd::make_stream();
  size_t first = 0, size = 0;  // the chunk that it carries

  explicit Slot(size_t capacity) {
    CUDA_CHECK(cudaMallocHost(pinned.out(), capacity * sizeof(unsigned)));
    CUDA_CHECK(cudaMalloc(device.out(), capacity * sizeof(unsigned)));
  }

  void send(Job job, const unsigned* in) const {
    const size_t bytes = size * sizeof(unsigned);
    std::copy_n(in + first, size, pinned.get());
    CUDA_CHECK(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, stream));
    launch(job, device, size, stream);
    CUDA_CHECK(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream));
  }

  void collect(unsigned* out) {
    CUDA_CHECK(cudaStreamSynchronize(stream));  // until this returns, the GPU may still use the pinned buffer
    std::copy_n(pinned.get(), size, out + first);
    first = size = 0;
  }
};

struct Ring {
  Job job;
  size_t capacity;
  std::vector<Slot> slots;

  Ring(Job its_job, size_t slot_count, size_t slot_capacity) : job(its_job), capacity(slot_capacity) {
    while (slots.size() < slot_count) slots.emplace_back(capacity);
  }

  void process(const unsigned* in, unsigned* out, size_t count) {
    for (size_t first = 0, chunk = 0; first < count; first += capacity, ++chunk) {
      Slot& slot = slots[chunk % slots.size()];
      slot.collect(out);  // it holds the oldest chunk, which is the likeliest to be done
      slot.first = first;
      slot.size = std::min(capacity, count - first);
      slot.send(job, in);
    }
    for (Slot& slot : slots) slot.collect(out);
  }
};

// The whole job is itself one multiplication and one addition, so the host needn't repeat it for each number.
std::vector<unsigned> reference(Job job, std::vector<unsigned> values) {
  const unsigned offset = job(0), slope = job(1) - offset;
  for (unsigned& value : values) value = slope * value + offset;
  return values;
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements), bytes = count * sizeof(unsigned);
  const Job job{1'664'525, static_cast<unsigned>(run.value(work))};
  const std::vector<unsigned> in = sd::random_values<unsigned>(count);  // pageable, as if from a file or a camera
  const std::vector<unsigned> expected = reference(job, in);
  std::vector<unsigned> out(count);

  const sd::DeviceBuffer<unsigned> whole(count);
  const auto pageable_copies = [&] {
    CUDA_CHECK(cudaMemcpy(whole, in.data(), bytes, cudaMemcpyHostToDevice));
    launch(job, whole, count, cudaStreamLegacy);
    CUDA_CHECK(cudaMemcpy(out.data(), whole, bytes, cudaMemcpyDeviceToHost));
  };

  Ring one_slot(job, 1, run.value(slot_elements));
  std::vector<Ring> rings;
  while (rings.size() < host_threads) rings.emplace_back(job, 2, run.value(slot_elements));

  // Each thread takes its share through its own ring, so they need no lock.
  const auto on_threads = [&] {
    const size_t share = sd::divide_rounding_up(count, host_threads);
    std::vector<std::future<void>> threads;
    for (size_t first = 0; first < count; first += share) {
      threads.push_back(std::async(std::launch::async, [&, first] {
        CUDA_CHECK(cudaSetDevice(run.device()));  // a new thread starts on GPU 0
        rings[first / share].process(&in[first], &out[first], std::min(share, count - first));
      }));
    }
    for (std::future<void>& thread : threads) thread.get();  // waits, and passes its error on
  };

  sd::Benchmark(run, bytes, sd::wall_clock)
      .version("pageable copies", pageable_copies)
      .version("one slot", [&] { one_slot.process(in.data(), out.data(), count); })
      .version("a ring", [&] { rings[0].process(in.data(), out.data(), count); })
      .version("a ring per thread", on_threads)
      .ceiling("the kernel alone", [&] { launch(job, whole, count, cudaStreamLegacy); })
      .check_and_time([&] { sd::poison(out.data(), count); },
                      [&](const std::string& version) { run.expect_equal(version, out, expected); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
