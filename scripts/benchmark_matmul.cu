// A learner's tiled matrix product, for benchmark_simulator.sh to time on the simulated GPU. It exits with 1 if it is
// wrong.
#include <cstdio>
#include <vector>

constexpr int size = 256, side = 16;

__global__ void multiply(const float* a, const float* b, float* c) {
  __shared__ float a_tile[side][side], b_tile[side][side];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * side + y, column = blockIdx.x * side + x;
  float sum = 0;
  for (int start = 0; start < size; start += side) {
    a_tile[y][x] = a[row * size + start + x];
    b_tile[y][x] = b[(start + y) * size + column];
    __syncthreads();
    for (int k = 0; k < side; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * size + column] = sum;
}

int main() {
  constexpr size_t count = size_t{size} * size, bytes = count * sizeof(float);
  std::vector<float> a(count), b(count), c(count), expected(count);
  for (size_t i = 0; i < count; ++i) {  // Small whole numbers make every sum exact.
    a[i] = static_cast<float>(i % 13);
    b[i] = static_cast<float>(i % 7);
  }
  for (size_t i = 0; i < count; ++i) {
    for (size_t column = 0; column < size; ++column)
      expected[i / size * size + column] += a[i] * b[i % size * size + column];
  }

  float* device = nullptr;
  cudaMalloc(&device, 3 * bytes);
  cudaMemcpy(device, a.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(device + count, b.data(), bytes, cudaMemcpyHostToDevice);
  multiply<<<dim3(size / side, size / side), dim3(side, side)>>>(device, device + count, device + 2 * count);
  cudaMemcpy(c.data(), device + 2 * count, bytes, cudaMemcpyDeviceToHost);
  const bool is_right = cudaFree(device) == cudaSuccess && c == expected;
  std::puts(is_right ? "The product is right." : "The product is wrong.");
  return is_right ? 0 : 1;
}
