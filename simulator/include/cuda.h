// The driver API isn't simulated. Many programs include its header and call only the runtime, so this one is empty
// but for the version. A program that does call the driver fails to compile.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000
