// Upload many small pieces, each from its own place in pinned memory to its own place on the GPU.
//   a call for each   the CPU spends longer on each call than the copy takes
//   one batch         cudaMemcpyBatchAsync takes the whole list in one call
#include <numeric>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption copies{"copies", "pieces to upload", /*quick*/ 257, /*bench*/ 2048, /*limit*/ 1 << 20};
constexpr sd::SizeOption piece{"bytes", "bytes in each piece", /*quick*/ 4099, /*bench*/ 65536, /*limit*/ 1 << 30};
const auto sample = sd::Sample("Many small copies in one call")
                        .needs(sd::toolkit(13, 0))
                        .needs(sd::Capability::batched_copies)
                        .otherwise("graphMemcpyNodes")
                        .option(copies)
                        .option(piece);

#if CUDART_VERSION >= 13000

// The numbers from 0 to count - 1, in random order.
std::vector<size_t> shuffled(size_t count) {
  const std::vector<unsigned> random = sd::random_values<unsigned>(count);
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), size_t{0});
  for (size_t i = 1; i < count; ++i) std::swap(order[i], order[random[i] % (i + 1)]);
  return order;
}

void lesson(sd::Run& run) {
  const size_t count = run.value(copies), bytes = run.value(piece);
  const sd::PinnedPtr<uint8_t> host = sd::make_pinned<uint8_t>(count * bytes);
  sd::fill_random(host.get(), count * bytes);
  const sd::DeviceBuffer<uint8_t> device(count * bytes);
  const sd::Stream stream = sd::make_stream();  // A batch can't go into the legacy default stream.

  // Copy number i moves sizes[i] bytes from sources[i] to destinations[i].
  std::vector<const void*> sources;
  std::vector<void*> destinations;
  const std::vector<size_t> sizes(count, bytes);
  std::vector<uint8_t> expected(count * bytes);
  for (const size_t place : shuffled(count)) {
    const uint8_t* source = host.get() + sources.size() * bytes;
    sources.push_back(source);
    destinations.push_back(device.get() + place * bytes);
    std::copy_n(source, bytes, &expected[place * bytes]);
  }

  const auto call_for_each = [&] {
    for (size_t i = 0; i < count; ++i) {
      CUDA_CHECK(cudaMemcpyAsync(destinations[i], sources[i], sizes[i], cudaMemcpyHostToDevice, stream));
    }
  };
  const auto one_batch = [&] {
    // The sources are read when the stream reaches the batch, as cudaMemcpyAsync reads pinned memory.
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    size_t first_copy = 0;  // These attributes hold from this copy on, so one set serves them all.
    CUDA_CHECK(cudaMemcpyBatchAsync(destinations.data(), sources.data(), sizes.data(), count, &attributes, &first_copy,
                                    /*sets of attributes*/ 1, stream));
  };
  const auto one_large_copy = [&] {
    CUDA_CHECK(cudaMemcpyAsync(device, host, device.bytes(), cudaMemcpyHostToDevice, stream));
  };

  sd::Benchmark(run, device.bytes(), sd::wall_clock)
      .version("a call for each", call_for_each)
      .version("one batch", one_batch)
      .ceiling("one large copy", one_large_copy)
      .check_and_time([&] { device.poison(); },
                      [&](const std::string& version) { run.expect_equal(version, device.to_host(), expected); });
}

#else
constexpr sd::Lesson lesson = nullptr;  // never called: this toolkit is too old, and the sample is waived
#endif

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
