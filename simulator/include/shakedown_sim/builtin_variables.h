// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include "../vector_types.h"

// Each member is a property: reading it calls a function, which reads a special register.
#define SHAKEDOWN_COMPONENT(special_register, component)            \
  __declspec(property(get = read_##component)) unsigned component;  \
  static SHAKEDOWN_DEVICE unsigned read_##component() {             \
    return __nvvm_read_ptx_sreg_##special_register##_##component(); \
  }

#define SHAKEDOWN_BUILTIN_VARIABLE(name, special_register)             \
  struct __shakedown_##name {                                          \
    SHAKEDOWN_COMPONENT(special_register, x)                           \
    SHAKEDOWN_COMPONENT(special_register, y)                           \
    SHAKEDOWN_COMPONENT(special_register, z)                           \
    SHAKEDOWN_DEVICE operator uint3() const { return uint3{x, y, z}; } \
    SHAKEDOWN_DEVICE operator dim3() const { return dim3(x, y, z); }   \
  };                                                                   \
  static const __device__ __shakedown_##name name = {};

SHAKEDOWN_BUILTIN_VARIABLE(threadIdx, tid)
SHAKEDOWN_BUILTIN_VARIABLE(blockIdx, ctaid)
SHAKEDOWN_BUILTIN_VARIABLE(blockDim, ntid)
SHAKEDOWN_BUILTIN_VARIABLE(gridDim, nctaid)

#undef SHAKEDOWN_COMPONENT
#undef SHAKEDOWN_BUILTIN_VARIABLE

static const __device__ int warpSize = 32;
