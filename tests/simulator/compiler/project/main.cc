#include <cuda_runtime.h>

#ifndef SHAKEDOWN_SIMULATOR
#error "this is not the simulator's header"
#endif

void launch(int* total);

int main() {
  int* total = nullptr;
  if (cudaMallocManaged(&total, sizeof(int)) != cudaSuccess) return 1;
  *total = 0;
  launch(total);
  return cudaDeviceSynchronize() == cudaSuccess && *total == 45 ? 0 : 1;
}
