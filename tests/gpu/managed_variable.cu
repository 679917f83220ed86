// Touches a __managed__ variable with a synchronize, and then without. Such a variable is set up as CUDA starts, which
// is why this is a program of its own.
#include <cstdio>

__managed__ int value = 0;

__global__ void mark() { value = 7; }

int main() {
  mark<<<1, 1>>>();
  cudaDeviceSynchronize();
  std::printf("in time: %d\n", value);
  std::fflush(stdout);
  mark<<<1, 1>>>();
  std::printf("too soon: %d\n", value);
}
