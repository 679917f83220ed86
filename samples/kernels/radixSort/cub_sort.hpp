// The same job by CUB, which comes with the toolkit. It is slow to compile, and so has a file of its own.
#pragma once

#include <shakedown/timing.hpp>

shakedown::Work cub_sort(const unsigned* in, unsigned* out, unsigned count);
