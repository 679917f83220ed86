// What the parts of the table of instructions share. The same files are built by shakedown-cc and by nvcc.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// The kernels are empty for older GPUs, where the program skips itself.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define HAS_THE_INSTRUCTIONS
#endif

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = unsigned long long;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = long long;

struct Tally {
  long cases = 0;
  long wrong = 0;

  // `inputs` says which case of the instruction this is.
  void expect(const char* instruction, const char* inputs, u32 index, u64 actual, u64 expected) {
    ++cases;
    if (actual == expected) return;
    ++wrong;
    std::printf("WRONG %s: %s [%u]: got %llx, expected %llx\n", instruction, inputs, index, actual, expected);
  }
};

void check_rows(Tally& tally);
void check_warp_instructions(Tally& tally);
void check_matrix_instructions(Tally& tally);

inline void require_success(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("FAILED: %s\n", cudaGetErrorName(status));
  std::exit(1);
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    require_success(cudaMalloc(&data_, size_ * sizeof(T)));
    require_success(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  explicit DeviceArray(std::size_t size) : DeviceArray(std::vector<T>(size)) {}
  ~DeviceArray() { cudaFree(data_); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  T* data() const { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    require_success(cudaGetLastError());
    require_success(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

// The same numbers on every machine (splitmix64).
class Random {
 public:
  u64 next() {
    u64 mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }
  u64 below(u64 limit) { return next() % limit; }

 private:
  u64 state_ = 0;
};

template <class T>
__host__ __device__ __forceinline__ T from_bits(u64 bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
__host__ __device__ __forceinline__ u64 to_bits(T value) {
  u64 bits = 0;
  memcpy(&bits, static_cast<const void*>(&value), sizeof value);
  return bits;
}
