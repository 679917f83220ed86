// What learners write, beyond what the samples use. With no argument every check runs; an argument names a mistake.
#include <cassert>
#include <cstring>

#include "check.cuh"

__device__ int triple(int value) { return 3 * value; }
__device__ int elsewhere = 1;

__global__ void fail_a_check(Tally* tally) { CHECK(threadIdx.x == 1); }
__global__ void fail_an_assertion() { assert(threadIdx.x == 1); }
__global__ void copy_vector(float4* to, const float4* from) { *to = *from; }

void make_mistake(const char* name, Tally* tally) {
  if (std::strcmp(name, "check") == 0) fail_a_check<<<1, 2>>>(tally);
  if (std::strcmp(name, "assertion") == 0) fail_an_assertion<<<1, 2>>>();
  if (std::strcmp(name, "ordinary-launch") == 0) check_grid(tally, false);
  if (std::strcmp(name, "misaligned-vector") == 0) {
    copy_vector<<<1, 1>>>(zeroed<float4>(1), reinterpret_cast<float4*>(zeroed<float>(8) + 2));
  }
}

bool passes(const char* name, void (*launch)(Tally*)) {
  Tally* const tally = zeroed<Tally>(1);
  launch(tally);
  Tally result{};
  cudaMemcpy(&result, tally, sizeof result, cudaMemcpyDeviceToHost);
  const cudaError_t error = cudaGetLastError();
  std::printf("%s: %u passed, %u failed, %s\n", name, result.passed, result.failed, cudaGetErrorName(error));
  return error == cudaSuccess && result.passed > 0 && result.failed == 0;
}

int main(int argc, char** argv) {
  static const char* const mistake = argc > 1 ? argv[1] : nullptr;
  if (mistake != nullptr) return passes(mistake, [](Tally* tally) { make_mistake(mistake, tally); }) ? 0 : 1;

  bool all = passes("language", check_language);
  all &= passes("groups", check_groups);
  all &= passes("grid", [](Tally* tally) { check_grid(tally, true); });
  all &= passes("atomics", check_atomics);
  all &= passes("copies", check_copies);
  all &= passes("matrices", check_matrices);
  return all ? 0 : 1;
}
