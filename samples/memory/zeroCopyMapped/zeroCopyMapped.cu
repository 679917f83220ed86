// A kernel can work on pinned host memory where it lies. Whether that pays depends on where the GPU's own memory is.
//   copies   upload, compute in device memory, download
//   mapped   the kernel reads and writes the host's memory itself
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers to square", /*quick*/ 1'000'003, /*bench*/ 1 << 26};
const auto sample = sd::Sample("Mapped host memory against copies, on a discrete or an integrated GPU")
                        .needs(sd::Capability::mapped_host_memory)
                        .option(elements, sd::Scale::with_memory);

__global__ void square(const float* in, float* out, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * in[i];
}

void lesson(sd::Run& run) {
  const size_t count = run.value(elements), bytes = count * sizeof(float);
  sd::PinnedPtr<float> in, out;
  CUDA_CHECK(cudaHostAlloc(in.out(), bytes, cudaHostAllocMapped));
  CUDA_CHECK(cudaHostAlloc(out.out(), bytes, cudaHostAllocMapped));
  // Ask for the GPU's address of that memory. It is often the host's own, but not on every platform.
  float *mapped_in = nullptr, *mapped_out = nullptr;
  CUDA_CHECK(cudaHostGetDevicePointer(&mapped_in, in.get(), 0));
  CUDA_CHECK(cudaHostGetDevicePointer(&mapped_out, out.get(), 0));

  sd::fill_random(in, count);
  const std::vector<float> expected = sd::squares_of(in, count);
  const sd::DeviceBuffer<float> device_in(count), device_out(count);
  const sd::Stream stream = sd::make_stream();

  const auto launch = [&](const float* from, float* to) {
    square<<<sd::divide_rounding_up(count, 256), 256, 0, stream>>>(from, to, count);
    CUDA_CHECK(cudaGetLastError());
  };
  const auto copy = [&](float* to, const float* from) {
    CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  };
  const auto with_copies = [&] {
    copy(device_in, in);
    launch(device_in, device_out);
    copy(out, device_out);
  };

  sd::Benchmark benchmark(run, bytes, sd::wall_clock);
  benchmark.version("copies", with_copies).version("mapped", [&] { launch(mapped_in, mapped_out); });
  if (run.gpu().flag(sd::Attribute::integrated)) {
    std::printf("This GPU is integrated: host memory is its memory, so the copies are pure waste.\n");
    benchmark.ceiling("the kernel on device memory", [&] { launch(device_in, device_out); });
  } else {
    std::printf("This GPU is discrete: each access crosses the bus, which pays only for data that is used once.\n");
    benchmark.ceiling("the upload alone", [&] { copy(device_in, in); });
    benchmark.ceiling("the download alone", [&] { copy(out, device_out); });
  }
  benchmark.check_and_time([&] { sd::poison(out.get(), count); },
                           [&](const std::string& version) { run.expect_equal(version, out, expected); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
