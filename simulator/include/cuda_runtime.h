// Everything that a CUDA file may use without including a header. shakedown-cc includes this in every such file.
#pragma once

// Other people's headers test for this.
#define __CUDA_RUNTIME_H__

#include "shakedown_sim/qualifiers.h"

// The maths come before any header of the C++ library, which must see the device's overloads.
#ifdef __CUDA__
#include "shakedown_sim/managed_variables.h"
#include "shakedown_sim/math.h"
#endif

#include "cuda_runtime_api.h"
#include "vector_functions.h"
#include "vector_types.h"

#ifdef __cplusplus
#include "shakedown_sim/runtime_templates.h"
#endif

#ifdef __CUDA__
#include "shakedown_sim/address_spaces.h"
#include "shakedown_sim/atomics.h"
#include "shakedown_sim/builtin_variables.h"
#include "shakedown_sim/c_library.h"
#include "shakedown_sim/cache_hints.h"
#include "shakedown_sim/device_launch.h"
#include "shakedown_sim/synchronization.h"
#include "shakedown_sim/warp.h"
#endif
