// One table of instruction tests, which must pass both on the simulated GPU and on a real one.
// It prints every wrong case, and exits with 77 where there is no GPU of compute capability 8.0 or later.
#include "table.hpp"

namespace {

constexpr int skipped = 77;

__global__ void probe([[maybe_unused]] int* has_the_instructions) {
#ifdef HAS_THE_INSTRUCTIONS
  *has_the_instructions = 1;
#endif
}

}  // namespace

int main() {
  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    std::printf("There is no GPU to run on: %s.\n", cudaGetErrorName(status));
    return skipped;
  }
  require_success(status);

  int major = 0;
  require_success(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  const DeviceArray<int> has_the_instructions(1);
  if (major >= 8) probe<<<1, 1>>>(has_the_instructions.data());
  if (has_the_instructions.read()[0] == 0) {
    std::printf("The table needs a GPU of compute capability 8.0 or later, and a build for it.\n");
    return skipped;
  }

  Tally tally;
  check_rows(tally);
  check_warp_instructions(tally);
  check_matrix_instructions(tally);
  std::printf("%ld of %ld cases are wrong.\n", tally.wrong, tally.cases);
  return tally.wrong == 0 ? 0 : 1;
}
