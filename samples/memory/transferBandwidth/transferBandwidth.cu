// How fast do bytes cross between host and GPU? That depends on the kind of host memory, and on the size of the copy.
//   pageable   ordinary memory. The driver copies it through a pinned buffer of its own
//   pinned     the operating system may not move it, so the GPU's copy engine reads and writes it directly
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption largest{"bytes", "in the largest copy", /*quick*/ 4 << 20, /*bench*/ 256 << 20};
const auto sample = sd::Sample("Measure copies between host and GPU, pageable and pinned, small and large")
                        .option(largest, sd::Scale::with_memory);

// Times one copy with a pair of events.
struct Stopwatch {
  sd::Stream stream = sd::make_stream();
  sd::Event start, stop;

  Stopwatch() {
    CUDA_CHECK(cudaEventCreate(start.out()));
    CUDA_CHECK(cudaEventCreate(stop.out()));
  }

  double gigabytes_per_second(void* to, const void* from, size_t bytes, cudaMemcpyKind direction) const {
    CUDA_CHECK(cudaEventRecord(start, stream));
    CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, direction, stream));
    CUDA_CHECK(cudaEventRecord(stop, stream));
    CUDA_CHECK(cudaEventSynchronize(stop));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    return static_cast<double>(bytes) / milliseconds / 1e6;
  }
};

struct Speeds {
  double up, down;
};

Speeds measure(sd::Run& run, const std::string& kind, uint8_t* host, const std::vector<uint8_t>& data) {
  const size_t bytes = data.size();
  const sd::DeviceBuffer<uint8_t> device(bytes);
  const Stopwatch stopwatch;
  const auto upload = [&] { return stopwatch.gigabytes_per_second(device, host, bytes, cudaMemcpyHostToDevice); };
  const auto download = [&] { return stopwatch.gigabytes_per_second(host, device, bytes, cudaMemcpyDeviceToHost); };

  const auto check_round_trip = [&](const std::string& what) {
    std::copy(data.begin(), data.end(), host);
    device.poison();
    upload();
    sd::poison(host, bytes);
    download();
    run.expect_equal(what, host, data);
  };

  check_round_trip(kind + ", there and back");  // this is also the warm-up
  if (sd::simulated) return {};                 // The simulated GPU has no speed to measure.
  std::vector<double> ups(run.bench() ? 15 : 3), downs(ups.size());
  std::generate(ups.begin(), ups.end(), upload);
  std::generate(downs.begin(), downs.end(), download);
  check_round_trip(kind + ", after timing");
  return {sd::median(ups), sd::median(downs)};
}

void lesson(sd::Run& run) {
  const size_t most = run.value(largest);
  std::vector<uint8_t> pageable(most);
  sd::PinnedPtr<uint8_t> pinned;
  CUDA_CHECK(cudaMallocHost(pinned.out(), most));  // pinning is slow, so do it once

  struct Row {
    size_t bytes;
    Speeds pageable, pinned;
  };
  std::vector<Row> rows;
  for (size_t bytes = most; rows.empty() || bytes >= 4096; bytes /= 16) {
    const std::vector<uint8_t> data = sd::random_values<uint8_t>(bytes);
    rows.push_back({bytes, measure(run, "pageable", pageable.data(), data), measure(run, "pinned", pinned, data)});
  }

  if (sd::simulated) return;
  std::printf("\n%12s%14s%8s%14s%8s   in GB/s\n", "bytes", "pageable: up", "down", "pinned: up", "down");
  for (const Row& row : rows) {
    std::printf("%12zu%14.1f%8.1f%14.1f%8.1f\n", row.bytes, row.pageable.up, row.pageable.down, row.pinned.up,
                row.pinned.down);
  }
  const Speeds best = rows.front().pinned;
  run.metric("upload", best.up, "GB/s");
  run.metric("download", best.down, "GB/s");
  run.metric(sd::metric_names::throughput, std::min(best.up, best.down), "GB/s");
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
