// The same job by cuSPARSE. The library is loaded only now, so that the sample starts on a machine without it.
#pragma once

#include <shakedown/timing.hpp>

#include "csr.hpp"

// cuSPARSE has two algorithms for CSR, numbered 1 and 2. This gives no work if the library is not installed.
shakedown::Work cusparse_product(int algorithm, Csr a, const float* x, float* y);
