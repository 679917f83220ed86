// Stream input of any length through a small, fixed ring of pinned buffers. This works on every GPU, Orin included.
//   one slot   the host and the GPU take turns
//   ring       the host fills and empties one slot while the GPU works on the others
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "floats to stream", /*quick*/ 1'500'007, /*bench*/ 1 << 26};
constexpr sd::SizeOption slot_elements{"slot-elements", "floats in a slot", /*quick*/ 1 << 18, /*bench*/ 1 << 20};
const auto sample = sd::Sample("Overlap copies with compute through a fixed ring of pinned buffers")
                        .option(elements)
                        .option(slot_elements);

constexpr size_t ring_slots = 4;  // one each for the host, the upload, the kernel and the download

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

  void process(const std::vector<float>& in, std::vector<float>& out, Stages stages = Stages::all) {
    const auto send = [&](Slot& slot) {
      const size_t bytes = slot.size * sizeof(float);
      if (stages != Stages::gpu_only) std::copy_n(&in[slot.first], slot.size, slot.pinned.get());
      if (stages == Stages::host_only) return;
      CUDA_CHECK(cudaMemcpyAsync(slot.device, slot.pinned, bytes, cudaMemcpyHostToDevice, slot.stream));
      cube<<<sd::divide_rounding_up(slot.size, 256), 256, 0, slot.stream>>>(slot.device, slot.size);
      CUDA_CHECK(cudaGetLastError());
      CUDA_CHECK(cudaMemcpyAsync(slot.pinned, slot.device, bytes, cudaMemcpyDeviceToHost, slot.stream));
    };
    const auto collect = [&](Slot& slot) {
      CUDA_CHECK(cudaStreamSynchronize(slot.stream));  // until here the pinned buffer is the GPU's
      if (stages != Stages::gpu_only) std::copy_n(slot.pinned.get(), slot.size, &out[slot.first]);
      slot.size = 0;
    };

    for (size_t first = 0, turn = 0; first < in.size(); first += capacity, ++turn) {
      Slot& slot = slots[turn % slots.size()];
      collect(slot);  // the oldest chunk, and so the likeliest to be done
      slot.first = first;
      slot.size = std::min(capacity, in.size() - first);
      send(slot);
    }
    for (Slot& slot : slots) collect(slot);
  }
};

void lesson(sd::Run& run) {
  // Ordinary memory, as from a file or a camera. However long it is, only the ring is pinned.
  const std::vector<float> in = sd::random_values(run.value(elements));
  std::vector<float> out(in.size());
  std::vector<float> expected(in.size());
  for (size_t i = 0; i < in.size(); ++i) expected[i] = in[i] * in[i] * in[i];

  Ring one_slot(1, run.value(slot_elements));
  Ring ring(ring_slots, run.value(slot_elements));
  sd::Benchmark(run, in.size() * sizeof(float))
      .version("one slot", [&] { one_slot.process(in, out); })
      .version("ring", [&] { ring.process(in, out); })
      .ceiling("the host's copies", [&] { ring.process(in, out, Stages::host_only); })
      .ceiling("the GPU's stages", [&] { ring.process(in, out, Stages::gpu_only); })
      .check_and_time([&] { sd::poison(out.data(), out.size()); },
                      [&](const std::string& version) { run.expect_equal(version, out, expected); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
