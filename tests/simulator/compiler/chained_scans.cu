// Two correct uses of CUB that the checks accuse unless its chained scan is mended.
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

constexpr int count = 7001;

struct IsOdd {
  __device__ bool operator()(int value) const { return value % 2 == 1; }
};

// This is too large to share one word with a tile's status.
struct Large {
  long long key, payload;
};

struct Larger {
  __device__ Large operator()(const Large& a, const Large& b) const { return a.key < b.key ? b : a; }
};

template <class T>
T* managed(size_t elements) {
  T* memory = nullptr;
  cudaMallocManaged(&memory, elements * sizeof(T));
  return memory;
}

int main() {
  int* const numbers = managed<int>(count);
  int* const selected = managed<int>(1);
  Large* const records = managed<Large>(count);
  for (int i = 0; i < count; ++i) {
    numbers[i] = i;
    records[i] = {i % 5000, i};
  }

  size_t bytes = size_t{1} << 16;
  void* scratch = nullptr;
  cudaMalloc(&scratch, bytes);
  cub::DeviceSelect::If(scratch, bytes, numbers, numbers, selected, count, IsOdd());
  cub::DeviceScan::InclusiveScan(scratch, bytes, records, records, Larger(), count);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  return *selected == 3500 && numbers[3499] == 6999 && records[count - 1].payload == 4999 ? 0 : 1;
}
