// CUDA's maths functions and arithmetic intrinsics.
//
// This must come before <cmath> and <cstdlib>. clang lets device code call any constexpr function, such as the standard
// library's std::exp(float), unless a __device__ function with that signature was declared first.
#pragma once
#pragma clang system_header

#ifdef __CUDA__
#include "math/floating_intrinsics.h"
#include "math/functions.h"
#include "math/integer_intrinsics.h"
#include "math/min_max.h"
#include "math/simd_intrinsics.h"
#endif

#include <math.h>
#include <stdlib.h>

#ifdef __cplusplus
#include <cmath>
#include <cstdlib>
#endif

#ifdef __CUDA__
#include "math/host_functions.h"
#endif
