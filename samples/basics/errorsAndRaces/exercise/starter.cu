// Find two bugs, with a checker's help.
//
// This kernel should mirror each row of an image, so that its first pixel becomes its last. It has one wrong index and
// one race. The simulated GPU names their lines. On a real GPU compute-sanitizer does so too: run it on
// build/exercises/errorsAndRaces, first with "--tool memcheck" and then with "--tool racecheck".
#include "marker.hpp"

constexpr unsigned width = 1024;

// Each block mirrors one row, with one thread for each pixel.
__global__ void mirror_kernel(const float* in, float* out) {
  __shared__ float row[width];
  const size_t first = size_t{blockIdx.x} * width;
  row[threadIdx.x] = in[first + threadIdx.x];
  out[first + threadIdx.x] = row[width - threadIdx.x];
}

// Both images have `rows` rows of 1024 pixels.
void mirror(const float* in, float* out, size_t rows) { mirror_kernel<<<rows, width>>>(in, out); }
