// CUDA's qualifiers of functions and variables. Outside a CUDA file, most of them mean nothing.
#pragma once

#ifndef SHAKEDOWN_SIMULATOR
#define SHAKEDOWN_SIMULATOR 1
#endif

// Without this, Thrust takes it that the qualifiers are missing, and defines them away.
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

// Hints that change no result. The simulator counts no registers.
#define __grid_constant__
#define __maxnreg__(count)
#define __inline_hint__

#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __forceinline__ __inline__ __attribute__((always_inline))

// From clang 15 this is a keyword. Elsewhere it must be empty, since libstdc++ writes __attribute__((__noinline__)).
#if !defined(__CUDA__) || __clang_major__ < 15
#define __noinline__
#endif

// For the functions of our own headers. Code with no lines of its own takes its caller's, so findings name the user's.
#ifdef __CUDA__
#define SHAKEDOWN_DEVICE __device__ __inline__ __attribute__((always_inline, nodebug))
#define SHAKEDOWN_HOST_DEVICE __host__ SHAKEDOWN_DEVICE
#else
#define SHAKEDOWN_HOST_DEVICE __inline__ __attribute__((always_inline))
#endif

// nvcc takes "__shared__ alignas(16) float tile[4]", but older clangs take no alignas after a GNU attribute.
#if defined(__CUDA__) && __clang_major__ < 17
namespace __shakedown {
template <class T>
constexpr unsigned long alignment() {
  return alignof(T);
}
template <unsigned long bytes>
constexpr unsigned long alignment() {
  return bytes > 0 ? bytes : 1;
}
}  // namespace __shakedown
#define alignas(...) __attribute__((aligned(::__shakedown::alignment<__VA_ARGS__>())))
#endif
