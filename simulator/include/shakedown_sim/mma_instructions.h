// The mma.sync instructions behind mma.h. Each adds, to this lane's four sums, the product of A's `upper` and `lower`
// strips with a strip of B.
#pragma once

#include "../cuda_bf16.h"
#include "../cuda_fp16.h"

namespace __shakedown {

struct Tf32;

SHAKEDOWN_DEVICE unsigned word_of(const void* elements, int index) {
  unsigned word;
  __builtin_memcpy(&word, static_cast<const unsigned*>(elements) + index, sizeof word);
  return word;
}

#define SHAKEDOWN_FLOAT_MMA(T, shape, type)                                                                        \
  SHAKEDOWN_DEVICE void multiply_add(float* sums, const T* upper, const T* lower, const T* b) {                    \
    asm volatile("mma.sync.aligned." shape ".row.col.f32." type "." type                                           \
                 ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                            \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                      \
                 : "r"(word_of(upper, 0)), "r"(word_of(lower, 0)), "r"(word_of(upper, 1)), "r"(word_of(lower, 1)), \
                   "r"(word_of(b, 0)), "r"(word_of(b, 1)));                                                        \
  }

SHAKEDOWN_FLOAT_MMA(__half, "m16n8k16", "f16")
SHAKEDOWN_FLOAT_MMA(__nv_bfloat16, "m16n8k16", "bf16")
SHAKEDOWN_FLOAT_MMA(float, "m16n8k8", "tf32")

#define SHAKEDOWN_INTEGER_MMA(T, type)                                                        \
  SHAKEDOWN_DEVICE void multiply_add(int* sums, const T* upper, const T* lower, const T* b) { \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.s32." type "." type                       \
                 ".s32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"                   \
                 : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                 \
                 : "r"(word_of(upper, 0)), "r"(word_of(lower, 0)), "r"(word_of(b, 0)));       \
  }

SHAKEDOWN_INTEGER_MMA(signed char, "s8")
SHAKEDOWN_INTEGER_MMA(unsigned char, "u8")

#undef SHAKEDOWN_FLOAT_MMA
#undef SHAKEDOWN_INTEGER_MMA

SHAKEDOWN_DEVICE void multiply_add(__half* sums, const __half* upper, const __half* lower, const __half* b) {
  unsigned pairs[] = {word_of(sums, 0), word_of(sums, 1)};
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
               : "+r"(pairs[0]), "+r"(pairs[1])
               : "r"(word_of(upper, 0)), "r"(word_of(lower, 0)), "r"(word_of(upper, 1)), "r"(word_of(lower, 1)),
                 "r"(word_of(b, 0)), "r"(word_of(b, 1)));
  __builtin_memcpy(sums, pairs, sizeof pairs);
}

// The only shape for doubles has one strip of A, and so two sums.
SHAKEDOWN_DEVICE void multiply_add(double* sums, const double* upper, const double*, const double* b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(sums[0]), "+d"(sums[1])
               : "d"(*upper), "d"(*b));
}

}  // namespace __shakedown
