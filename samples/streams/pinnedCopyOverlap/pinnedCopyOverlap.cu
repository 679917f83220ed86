// Stream input of any length through a small, fixed ring of pinned buffers. This works on every GPU, Orin included.
//   one slot          the host and the GPU take turns
//   ring              the host empties and fills one slot while the GPU works on the other
//   a ring a thread   one core copies far more slowly than the link, so several share that work
#include <future>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats to stream", /*quick*/ 1'500'007, /*bench*/ 1 << 26};
constexpr sd::SizeOption slot_elements{"slot-elements", "floats in a slot", /*quick*/ 1 << 18, /*bench*/ 1 << 20};
const auto sample = sd::Sample("Overlap copies with compute through a fixed ring of pinned buffers")
                        .option(elements)
                        .option(slot_elements);

constexpr size_t ring_slots = 2;  // the host's and the GPU's. More would crowd the CPU's cache
constexpr size_t host_threads = 4;

__global__ void cube(float* values, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = values[i] * values[i] * values[i];
}

// A slot carries one chunk at a time. Its own stream keeps that chunk's stages in order.
struct Slot {
  sd::PinnedPtr<float> pinned;
  sd::DevicePtr<float> device;
  sd::Stream stream;
  size_t first = 0, size = 0;  // the chunk that it carries

  explicit Slot(size_t capacity) {
    // The GPU reads pinned memory by itself. A copy from ordinary memory would keep the host waiting.
    CUDA_CHECK(cudaMallocHost(pinned.out(), capacity * sizeof(float)));
    CUDA_CHECK(cudaMalloc(device.out(), capacity * sizeof(float)));
    CUDA_CHECK(cudaStreamCreateWithFlags(stream.out(), cudaStreamNonBlocking));
  }
};

enum class Stages { all, host_only, gpu_only };  // the last two measure the limits

struct Ring {
  size_t capacity;
  std::vector<Slot> slots;

  Ring(size_t slot_count, size_t slot_capacity) : capacity(slot_capacity) {
    while (slots.size() < slot_count) slots.emplace_back(capacity);
  }

  void process(const float* in, float* out, size_t count, Stages stages = Stages::all) {
    const auto send = [&](Slot& slot) {
      const size_t bytes = slot.size * sizeof(float);
      if (stages != Stages::gpu_only) std::copy_n(in + slot.first, slot.size, slot.pinned.get());
      if (stages == Stages::host_only) return;
      CUDA_CHECK(cudaMemcpyAsync(slot.device, slot.pinned, bytes, cudaMemcpyHostToDevice, slot.stream));
      cube<<<sd::divide_rounding_up(slot.size, 256), 256, 0, slot.stream>>>(slot.device, slot.size);
      CUDA_CHECK(cudaGetLastError());
      CUDA_CHECK(cudaMemcpyAsync(slot.pinned, slot.device, bytes, cudaMemcpyDeviceToHost, slot.stream));
    };
    const auto collect = [&](Slot& slot) {
      CUDA_CHECK(cudaStreamSynchronize(slot.stream));  // until here the pinned buffer is the GPU's
      if (stages != Stages::gpu_only) std::copy_n(slot.pinned.get(), slot.size, out + slot.first);
      slot.size = 0;
    };

    for (size_t first = 0, turn = 0; first < count; first += capacity, ++turn) {
      Slot& slot = slots[turn % slots.size()];
      collect(slot);  // the oldest chunk, and so the likeliest to be done
      slot.first = first;
      slot.size = std::min(capacity, count - first);
      send(slot);
    }
    for (Slot& slot : slots) collect(slot);
  }
};

void lesson(sd::Run& run) {
  // Ordinary memory, as from a file or a camera. However long it is, only the slots are pinned.
  const size_t count = run.value(elements);
  const std::vector<float> in = sd::random_values(count);
  std::vector<float> out(count), expected(count);
  for (size_t i = 0; i < count; ++i) expected[i] = in[i] * in[i] * in[i];

  Ring one_slot(1, run.value(slot_elements));
  std::vector<Ring> rings;
  while (rings.size() < host_threads) rings.emplace_back(ring_slots, run.value(slot_elements));

  // Each thread takes its share through its own ring, so they need no lock.
  const auto on_threads = [&](Stages stages) {
    const size_t share = sd::divide_rounding_up(count, host_threads);
    std::vector<std::future<void>> threads;
    for (size_t first = 0; first < count; first += share) {
      threads.push_back(std::async(std::launch::async, [&, first] {
        CUDA_CHECK(cudaSetDevice(run.device()));  // a new thread starts on GPU 0
        rings[first / share].process(&in[first], &out[first], std::min(share, count - first), stages);
      }));
    }
    for (std::future<void>& thread : threads) thread.get();  // waits, and passes its error on
  };

  sd::Benchmark(run, count * sizeof(float))
      .version("one slot", [&] { one_slot.process(in.data(), out.data(), count); })
      .version("ring", [&] { rings[0].process(in.data(), out.data(), count); })
      .version("a ring a thread", [&] { on_threads(Stages::all); })
      .ceiling("the threads' copies", [&] { on_threads(Stages::host_only); })
      .ceiling("the GPU's stages", [&] { on_threads(Stages::gpu_only); })
      .check_and_time([&] { sd::poison(out.data(), count); },
                      [&](const std::string& version) { run.expect_equal(version, out, expected); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
