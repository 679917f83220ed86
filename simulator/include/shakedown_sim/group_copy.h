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

// The widest piece, of 16 bytes, 4 or 1, that the addresses and the size allow.
template <class Size>
SHAKEDOWN_DEVICE size_t piece_size(void* to, const void* from, Size bytes) {
  const size_t bits = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from) | bytes;
  require(bits % promised_alignment(bytes) == 0, "memcpy_async was promised an alignment that its arguments lack");
  return bits % 16 == 0 ? 16 : bits % 4 == 0 ? 4 : 1;
}

template <class Piece>
SHAKEDOWN_DEVICE void copy_pieces(size_t rank, size_t threads, void* to, const void* from, size_t bytes) {
  for (size_t i = rank; i < bytes / sizeof(Piece); i += threads) {
    __builtin_memcpy(static_cast<Piece*>(to) + i, static_cast<const Piece*>(from) + i, sizeof(Piece));
  }
}

template <class Size>
SHAKEDOWN_DEVICE void copy_now(size_t rank, size_t threads, void* to, const void* from, Size bytes) {
  switch (piece_size(to, from, bytes)) {
    case 16: return copy_pieces<uint4>(rank, threads, to, from, bytes);
    case 4: return copy_pieces<unsigned>(rank, threads, to, from, bytes);
    default: return copy_pieces<char>(rank, threads, to, from, bytes);
  }
}

// Only aligned copies from global to shared memory are asynchronous. The others are done on return.
template <class Size>
SHAKEDOWN_DEVICE void start_copy(size_t rank, size_t threads, void* to, const void* from, Size bytes) {
  const size_t piece = piece_size(to, from, bytes);
  if (piece == 1 || !__isShared(to) || !__isGlobal(from)) return copy_now(rank, threads, to, from, bytes);
  for (size_t i = rank * piece; i < bytes; i += threads * piece) {
    __pipeline_memcpy_async(static_cast<char*>(to) + i, static_cast<const char*>(from) + i, piece);
  }
}

}  // namespace __shakedown
#endif
