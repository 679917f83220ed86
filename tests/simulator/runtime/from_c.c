// The runtime API from C, where stream 0 has been made to mean the thread's own stream.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda_runtime_api.h>

int main(void) {
  void* memory = NULL;
  int value = 0;
  unsigned long long null_stream = 0, own_stream = 1;
  cudaMalloc(&memory, sizeof value);
  cudaMemset(memory, 1, sizeof value);
  cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
  cudaStreamGetId(NULL, &null_stream);
  cudaStreamGetId(cudaStreamPerThread, &own_stream);
  return cudaGetLastError() == cudaSuccess && value == 0x01010101 && null_stream == own_stream ? 0 : 1;
}
