// One 16-bit floating-point format. cuda_fp16.h and cuda_bf16.h each include this, having defined:
//   SHAKEDOWN_ONE, SHAKEDOWN_TWO           the types of one value and of a pair, and with _RAW those of their bits
//   SHAKEDOWN_NAMED(before, after)         a name with the format's own in its middle
//   SHAKEDOWN_PTX, SHAKEDOWN_FRACTION_BITS the format's name in PTX, and its precision
#pragma clang system_header

#include "../../cuda_runtime.h"
#include "../math/wrappers.h"
#include "on_host.h"

// Each of these needs those before it.
// clang-format off
#include "types.h"
#include "conversions.h"
#include "arithmetic.h"
#ifdef __CUDA__
#include "device_functions.h"
#endif
// clang-format on

#undef SHAKEDOWN_ONE
#undef SHAKEDOWN_TWO
#undef SHAKEDOWN_ONE_RAW
#undef SHAKEDOWN_TWO_RAW
#undef SHAKEDOWN_NAMED
#undef SHAKEDOWN_PTX
#undef SHAKEDOWN_FRACTION_BITS
#undef SHAKEDOWN_NO_CONVERSIONS
#undef SHAKEDOWN_NO_OPERATORS
#undef SHAKEDOWN_NO_PAIR_OPERATORS
