#include <shakedown/sample.hpp>
namespace sd = shakedown;

const auto sample = sd::Sample("Negate a number in managed memory").needs(sd::Capability::managed_memory);

__global__ void negate(float* value) { *value = -*value; }

void lesson(sd::Run& run) {
  const float given = sd::random_values(1).front();
  sd::DevicePtr<float> value;
  CUDA_CHECK(cudaMallocManaged(value.out(), sizeof(float)));
  *value.get() = given;
  negate<<<1, 1>>>(value);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  run.expect_equal("its negative", value, std::vector{-given});
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
