// Is a kernel limited by memory or by arithmetic? That depends on how many operations it does for each byte it moves.
// These six kernels move the same bytes, and do from 1 to 1024 multiply-adds on each float. Profile them with ncu.
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption vector_count{"vectors", "groups of four floats", /*quick*/ 100'003, /*bench*/ 1 << 23};
const auto sample = sd::Sample("Measure the GPU's roofline, with kernels to profile in Nsight Compute")
                        .option(vector_count, sd::Scale::with_memory)
                        .workload(2);

// The factor is always 1, so the host knows the answer. It is an argument so that the compiler can't know that too.
template <int steps>
__global__ void multiply_add(const float4* in, float4* out, size_t count, float factor) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float4 v = in[i];
#pragma unroll 64
  for (int step = 0; step < steps; ++step) {
    v = {v.x * factor + 1, v.y * factor + 1, v.z * factor + 1, v.w * factor + 1};
  }
  out[i] = v;
}

struct Kernel {
  void (*function)(const float4*, float4*, size_t, float);
  int steps;
  double seconds = 0;

  // In FLOP per byte. Each step is two operations, and each float is 4 bytes read and 4 bytes written.
  double intensity() const { return 2.0 * steps / 8; }
};

// The median time of `work`, which only queues work for the GPU. The GPU notes the time as it reaches each event.
double seconds_for(const sd::Work& work) {
  sd::Event start, stop;
  CUDA_CHECK(cudaEventCreate(start.out()));
  CUDA_CHECK(cudaEventCreate(stop.out()));
  std::vector<double> readings(15);
  for (double& reading : readings) {
    work();  // This run keeps the GPU busy while the host queues the next.
    CUDA_CHECK(cudaEventRecord(start));
    work();
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaEventSynchronize(stop));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    reading = milliseconds / 1e3;
  }
  return sd::median(readings);
}

void print_roofline(sd::Run& run, const std::vector<Kernel>& kernels, double bytes, double copy_seconds) {
  const auto flop_rate = [&](const Kernel& kernel) { return kernel.intensity() * bytes / kernel.seconds; };
  const double bandwidth = bytes / copy_seconds;
  const double peak = flop_rate(kernels.back());

  std::printf("\n%6s%12s%10s%10s%10s%10s  %s\n", "steps", "FLOP/byte", "ms", "GB/s", "TFLOP/s", "of roof",
              "limited by");
  for (const Kernel& kernel : kernels) {
    const double roof = std::min(peak, kernel.intensity() * bandwidth);
    std::printf("%6d%12.2f%10.3f%10.1f%10.1f%10.2f  %s\n", kernel.steps, kernel.intensity(), kernel.seconds * 1e3,
                bytes / kernel.seconds / 1e9, flop_rate(kernel) / 1e12, flop_rate(kernel) / roof,
                roof < peak ? "memory" : "arithmetic");
  }
  std::printf("The roofs are %.0f GB/s and %.1f TFLOP/s. They meet at %.1f FLOP/byte.\n", bandwidth / 1e9, peak / 1e12,
              peak / bandwidth);
  if (!run.bench()) std::printf("These are quick readings; --bench gives figures worth quoting.\n");
  run.metric("bandwidth", bandwidth / 1e9, "GB/s");
  run.metric(sd::metric_names::throughput, peak / 1e12, "TFLOP/s");
}

void lesson(sd::Run& run) {
  const size_t count = run.value(vector_count);
  const std::vector<float> values = sd::random_values(4 * count);
  const sd::DeviceBuffer<float> in(values), out(4 * count);
  std::vector<Kernel> kernels{{multiply_add<1>, 1},   {multiply_add<4>, 4},     {multiply_add<16>, 16},
                              {multiply_add<64>, 64}, {multiply_add<256>, 256}, {multiply_add<1024>, 1024}};

  const auto launch = [&](const Kernel& kernel) {
    kernel.function<<<sd::divide_rounding_up(count, 256), 256>>>(reinterpret_cast<const float4*>(in.get()),
                                                                 reinterpret_cast<float4*>(out.get()), count, 1.0f);
    CUDA_CHECK(cudaGetLastError());
  };
  const auto check = [&](const Kernel& kernel, const std::string& when) {
    std::vector<float> expected = values;
    for (float& value : expected) value += kernel.steps;
    const sd::Tolerance tolerance{/*relative*/ (kernel.steps + 1) * 0x1p-24};  // the GPU's roundings, and the CPU's
    run.expect_near("multiply_add<" + std::to_string(kernel.steps) + ">" + when, out.to_host(), expected, tolerance);
    out.poison();
  };

  // The program's first six launches are one of each kernel, so a profiler can pick them by number.
  for (const Kernel& kernel : kernels) {
    launch(kernel);
    check(kernel, "");
  }
  if (sd::simulated) return;  // The simulated GPU has no speed to measure.
  for (Kernel& kernel : kernels) {
    kernel.seconds = seconds_for([&] { launch(kernel); });
    check(kernel, ", after timing");
  }
  const double copy_seconds =
      seconds_for([&] { CUDA_CHECK(cudaMemcpyAsync(out, in, in.bytes(), cudaMemcpyDeviceToDevice)); });
  print_roofline(run, kernels, static_cast<double>(in.bytes() + out.bytes()), copy_seconds);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
