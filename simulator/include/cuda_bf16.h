// The bfloat16 format: __nv_bfloat16, __nv_bfloat162 and their functions.
#pragma once
#pragma clang system_header

#include "cuda_fp16.h"

// Other people's headers test for these.
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#define SHAKEDOWN_ONE __nv_bfloat16
#define SHAKEDOWN_TWO __nv_bfloat162
#define SHAKEDOWN_ONE_RAW __nv_bfloat16_raw
#define SHAKEDOWN_TWO_RAW __nv_bfloat162_raw
#define SHAKEDOWN_NAMED(before, after) before##bfloat16##after
#define SHAKEDOWN_PTX "bf16"
#define SHAKEDOWN_FRACTION_BITS 7
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define SHAKEDOWN_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define SHAKEDOWN_NO_OPERATORS
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define SHAKEDOWN_NO_PAIR_OPERATORS
#endif
#include "shakedown_sim/half/format.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

SHAKEDOWN_MATH_BOTH __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 __a) { return __nv_bfloat162(__a, __a); }

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
