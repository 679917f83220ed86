// The parts of the C and C++ libraries that device code may call, apart from the maths.
#pragma once

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "qualifiers.h"
#include "warp.h"

extern "C" {

// The engine answers these. clang turns a call to printf into one to vprintf.
__device__ int printf(const char* format, ...);
__device__ int vprintf(const char* format, const char* arguments);
__device__ void* malloc(size_t bytes) noexcept;
__device__ void free(void* pointer) noexcept;
__device__ void __assertfail(const char* text, const char* file, unsigned line, const char* function, size_t char_size);

// The C library's assert expands to a call to this.
static SHAKEDOWN_DEVICE void __assert_fail(const char* text, const char* file, unsigned line, const char* function) {
  __assertfail(text, file, line, function, sizeof(char));
}

}  // extern "C"

static SHAKEDOWN_DEVICE void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
static SHAKEDOWN_DEVICE void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

static SHAKEDOWN_DEVICE long long clock64() {
  long long cycles;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
  return cycles;
}

static SHAKEDOWN_DEVICE clock_t clock() { return clock64(); }

namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
}  // namespace std

// clang's own wrapper of this header defines new and delete for the device, on malloc and free.
#include <new>

// A table of virtual functions names this in place of a pure one.
extern "C" __device__ __attribute__((weak, nodebug)) inline void __cxa_pure_virtual() { asm volatile("trap;"); }

namespace __shakedown {

// Ends the kernel for breaking a rule of one of our headers, in a way that a real GPU leaves undefined.
SHAKEDOWN_DEVICE void require(bool holds, const char* rule) {
  if (holds) return;
  if (lane() == __builtin_ctz(__activemask())) printf("shakedown: %s\n", rule);
  asm volatile("trap;" ::: "memory");
}

}  // namespace __shakedown
