// Thrust is the C++ standard algorithms for the GPU. It writes the kernels, and chooses their blocks and grids.
// The timed job is a sum of squares.
//   two algorithms   transform writes the squares to memory, and reduce reads them back
//   fused            transform_reduce squares each value on its way into the sum
#include <numeric>

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption elements{"elements", "numbers to work on", /*quick*/ 100'003, /*bench*/ 1 << 27};
const auto sample =
    sd::Sample("Transform, reduce and scan with Thrust, and write no kernel").option(elements, sd::Scale::with_memory);

// Thrust compiles a function object into its kernels, so the call operator must be able to run on the device.
struct Square {
  __host__ __device__ unsigned operator()(unsigned x) const { return x * x; }
};
struct Add {
  __host__ __device__ unsigned operator()(unsigned a, unsigned b) const { return a + b; }
};

void lesson(sd::Run& run) {
  // Unsigned arithmetic wraps around, so every result is exact in any order.
  std::vector<unsigned> values = sd::random_values<unsigned>(run.value(elements));
  const std::vector<unsigned> expected{std::inner_product(values.begin(), values.end(), values.begin(), 0U)};

  // A device_vector calls cudaMalloc, cudaMemcpy and cudaFree. If a CUDA call fails, Thrust throws an exception.
  const thrust::device_vector<unsigned> in(values.begin(), values.end());
  thrust::device_vector<unsigned> out(values.begin(), values.end());

  unsigned sum = 0;
  const auto two_algorithms = [&] {
    thrust::transform(in.begin(), in.end(), out.begin(), Square{});
    sum = thrust::reduce(out.begin(), out.end(), 0U, Add{});
  };
  const auto fused = [&] { sum = thrust::transform_reduce(in.begin(), in.end(), Square{}, 0U, Add{}); };

  // Your own kernels, and CUDA's calls, take the vector's memory as a plain pointer.
  unsigned* raw_out = thrust::raw_pointer_cast(out.data());
  const auto poison = [&] {
    sd::poison_device(raw_out, out.size());
    sd::poison(&sum, 1);
  };
  sd::Benchmark(run, in.size() * sizeof(unsigned), sd::wall_clock)
      .version("two algorithms", two_algorithms)
      .version("fused", fused)
      .check_and_time(poison, [&](const std::string& version) { run.expect_equal(version, &sum, expected); });

  // A scan gives the running sums: out[i] = in[0] + ... + in[i].
  thrust::inclusive_scan(in.begin(), in.end(), out.begin(), Add{});
  std::vector<unsigned> running_sums(out.size());
  thrust::copy(out.begin(), out.end(), running_sums.begin());
  std::partial_sum(values.begin(), values.end(), values.begin());
  run.expect_equal("running sums", running_sums, values);
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
