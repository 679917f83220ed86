// The two ways in which a matrix is stored on the device. In either, a thread loads a chunk of 8 weights at a time.
#pragma once

#include <cstring>
#include <vector>

#include <cuda_fp16.h>

#include "quantize.hpp"

struct Matrix {
  const char* data = nullptr;
  unsigned rows = 0, columns = 0, row_bytes = 0;

  __device__ const char* row(size_t index) const { return data + index * row_bytes; }
};

struct Eight {
  float value[8];
};

inline __device__ Eight to_floats(uint4 halves) {
  half2 pairs[4];
  memcpy(static_cast<void*>(pairs), &halves, sizeof pairs);
  return {{__low2float(pairs[0]), __high2float(pairs[0]), __low2float(pairs[1]), __high2float(pairs[1]),
           __low2float(pairs[2]), __high2float(pairs[2]), __low2float(pairs[3]), __high2float(pairs[3])}};
}

inline __device__ Eight load_floats(const float* vector, unsigned chunk) {
  const float4* pieces = reinterpret_cast<const float4*>(vector) + size_t{2} * chunk;
  const float4 low = pieces[0], high = pieces[1];
  return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
}

inline __device__ float dot(const Eight& a, const Eight& b) {
  float sum = a.value[0] * b.value[0];
  for (int i = 1; i < 8; ++i) sum += a.value[i] * b.value[i];
  return sum;
}

// Each format's chunk stands for unpack() times scale(). A token uses each weight once, so __ldcs tells the caches to
// evict the weights first. That leaves room in them for the vectors, the keys and the values.
struct Fp16 {
  uint4 halves;

  static unsigned row_bytes(unsigned columns) { return 2 * columns; }
  static void encode(const std::vector<half>& row, char* to) { std::memcpy(to, row.data(), row.size() * sizeof(half)); }

  static __device__ Fp16 load(const char* row, unsigned /*columns*/, unsigned chunk) {
    return {__ldcs(reinterpret_cast<const uint4*>(row) + chunk)};
  }
  __device__ Eight unpack() const { return to_floats(halves); }
  __device__ float scale() const { return 1; }
};

// A row holds its codes and then its scales, and is padded to a multiple of 32 bytes.
struct Int4 {
  unsigned codes;
  half group_scale;

  static unsigned row_bytes(unsigned columns) {
    return (columns / 2 + columns / QuantizedRow::group_size * 2 + 31) / 32 * 32;
  }
  static void encode(const std::vector<half>& row, char* to) {
    const QuantizedRow quantized(row);
    std::memcpy(to, quantized.words.data(), row.size() / 2);
    std::memcpy(to + row.size() / 2, quantized.scales.data(), quantized.scales.size() * sizeof(half));
  }

  static __device__ Int4 load(const char* row, unsigned columns, unsigned chunk) {
    const half* scales = reinterpret_cast<const half*>(row + columns / 2);
    return {__ldcs(reinterpret_cast<const unsigned*>(row) + chunk), scales[chunk / (QuantizedRow::group_size / 8)]};
  }
  // From 2^23 on, the last bit of a float counts 1. So a code in the low bits of 2^23 needs no conversion.
  __device__ Eight unpack() const {
    Eight levels;
    for (int i = 0; i < 8; ++i) levels.value[i] = __uint_as_float(0x4b000000 | (codes >> 4 * i & 15)) - (0x1p23F + 8);
    return levels;
  }
  __device__ float scale() const { return __half2float(group_scale); }
};
