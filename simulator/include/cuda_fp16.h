// Half precision: __half, __half2 and their functions.
#pragma once
#pragma clang system_header

// Other people's headers test for these.
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define SHAKEDOWN_ONE __half
#define SHAKEDOWN_TWO __half2
#define SHAKEDOWN_ONE_RAW __half_raw
#define SHAKEDOWN_TWO_RAW __half2_raw
#define SHAKEDOWN_NAMED(before, after) before##half##after
#define SHAKEDOWN_PTX "f16"
#define SHAKEDOWN_FRACTION_BITS 10
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define SHAKEDOWN_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define SHAKEDOWN_NO_OPERATORS
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define SHAKEDOWN_NO_PAIR_OPERATORS
#endif
#include "shakedown_sim/half/format.h"

typedef __half half;
typedef __half2 half2;
typedef __half nv_half;
typedef __half2 nv_half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

SHAKEDOWN_MATH_BOTH __half2 __half2half2(__half __a) { return __half2(__a, __a); }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
