// The same job by CUB, which comes with the toolkit. It is slow to compile, and so has a file of its own.
#pragma once

#include <shakedown/timing.hpp>

shakedown::Work cub_histogram(const uint8_t* in, size_t count, unsigned* counts);
