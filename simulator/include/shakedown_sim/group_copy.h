// A copy that the threads of a group share, for each form of memcpy_async.
#pragma once

#include "../cuda_pipeline_primitives.h"

namespace cuda {

// A size with a promise: it and both addresses are multiples of the alignment.
template <size_t alignment>
struct aligned_size_t {
  static constexpr size_t align = alignment;
  size_t value;
  SHAKEDOWN_HOST_DEVICE explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  SHAKEDOWN_HOST_DEVICE constexpr operator size_t() const { return value; }
};

}  // namespace cuda

#ifdef __CUDA__
namespace __shakedown {

template <size_t alignment>
SHAKEDOWN_DEVICE size_t promised_alignment(cuda::aligned_size_t<alignment>) {
  return alignment;
}
SHAKEDOWN_DEVICE size_t promised_alignment(size_t) { return 1; }

// Only aligned copies from global to shared memory are asynchronous. The others are done on return.
template <class Size>
SHAKEDOWN_DEVICE void start_copy(size_t rank, size_t threads, void* to, const void* from, Size size) {
  const size_t bytes = size;
  const size_t bits = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from) | bytes;
  require(bits % promised_alignment(size) == 0, "memcpy_async was promised an alignment that its arguments lack");
  char* const target = static_cast<char*>(to);
  const char* const source = static_cast<const char*>(from);
  if (bits % 4 == 0 && __isShared(to) && __isGlobal(from)) {
    const size_t piece = bits % 16 == 0 ? 16 : 4;
    for (size_t i = rank * piece; i < bytes; i += threads * piece) __pipeline_memcpy_async(target + i, source + i, piece);
  } else {
    for (size_t i = rank; i < bytes; i += threads) target[i] = source[i];
  }
}

}  // namespace __shakedown
#endif
