// Each output pixel is a weighted sum of the 5 x 5 input pixels around it. Pixels outside the image count as zero.
//   global filter        every thread reads its 25 pixels and the 25 weights from global memory
//   constant filter      the weights come from constant memory
//   shared tile          a block loads its tile of the image, with the halo around it, into shared memory once
//   16 pixels a thread   a thread computes a column of outputs, which share most of their inputs
//   fewer edge tests     a block whose tile lies inside the image loads it without testing each pixel
#include <shakedown/sample.hpp>
namespace sd = shakedown;

constexpr sd::SizeOption image_width{"width", "of the image", /*quick*/ 1003, /*bench*/ 8192, /*limit*/ 1 << 18};
constexpr sd::SizeOption image_height{"height", "of the image", /*quick*/ 403, /*bench*/ 4096, /*limit*/ 1 << 18};
const auto sample = sd::Sample("Filter an image: constant memory, and tiles with halos")
                        .option(image_width)
                        .option(image_height, sd::Scale::with_memory)
                        .when_simulated(image_width, 331);

constexpr int radius = 2;
constexpr int side = 2 * radius + 1;  // of the filter
constexpr int block_width = 32, block_height = 8;

__constant__ float constant_filter[side * side];

struct Image {
  float* pixels;
  int width, height;

  __host__ __device__ bool contains(int x, int y) const { return x >= 0 && x < width && y >= 0 && y < height; }
  __host__ __device__ float& at(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
  __host__ __device__ float at_or_zero(int x, int y) const { return contains(x, y) ? at(x, y) : 0; }
};

__host__ __device__ float weighted_sum(Image in, int x, int y, const float* filter) {
  float sum = 0;
  for (int dy = 0; dy < side; ++dy) {
    for (int dx = 0; dx < side; ++dx) sum += filter[dy * side + dx] * in.at_or_zero(x + dx - radius, y + dy - radius);
  }
  return sum;
}

__global__ void with_global_filter(Image in, Image out, const float* filter) {
  const int x = blockIdx.x * block_width + threadIdx.x, y = blockIdx.y * block_height + threadIdx.y;
  if (out.contains(x, y)) out.at(x, y) = weighted_sum(in, x, y, filter);
}

__global__ void with_constant_filter(Image in, Image out) {
  const int x = blockIdx.x * block_width + threadIdx.x, y = blockIdx.y * block_height + threadIdx.y;
  if (out.contains(x, y)) out.at(x, y) = weighted_sum(in, x, y, constant_filter);
}

template <int pixels_per_thread, bool skip_tests_inside>
__global__ void with_shared_tile(Image in, Image out) {
  constexpr int tile_width = block_width + 2 * radius, tile_height = block_height * pixels_per_thread + 2 * radius;
  __shared__ float tile[tile_height][tile_width];
  const int left = blockIdx.x * block_width, top = blockIdx.y * block_height * pixels_per_thread;

  // With its halo, the tile has more pixels than the block has threads. So the threads go over it in several passes.
  const auto load_tile = [&](auto pixel_at) {
#pragma unroll
    for (int first = 0; first < tile_width * tile_height; first += block_width * block_height) {
      const unsigned i = first + threadIdx.y * block_width + threadIdx.x;
      const int x = i % tile_width, y = i / tile_width;
      if (i < tile_width * tile_height) tile[y][x] = pixel_at(left + x - radius, top + y - radius);
    }
  };
  const bool inside = in.contains(left - radius, top - radius) &&
                      in.contains(left - radius + tile_width - 1, top - radius + tile_height - 1);
  if (skip_tests_inside && inside) {
    load_tile([&](int x, int y) { return in.at(x, y); });
  } else {
    load_tile([&](int x, int y) { return in.at_or_zero(x, y); });
  }
  __syncthreads();

  // Once these loops are unrolled, the compiler sees which pixels the sums share, and loads each of them only once.
  const int x = threadIdx.x, y = threadIdx.y * pixels_per_thread;
  float sums[pixels_per_thread] = {};
#pragma unroll
  for (int i = 0; i < pixels_per_thread; ++i) {
    for (int dy = 0; dy < side; ++dy) {
      for (int dx = 0; dx < side; ++dx) sums[i] += constant_filter[dy * side + dx] * tile[y + i + dy][x + dx];
    }
  }
  for (int i = 0; i < pixels_per_thread; ++i) {
    if (out.contains(left + x, top + y + i)) out.at(left + x, top + y + i) = sums[i];
  }
}

std::vector<float> reference(Image in, const float* filter) {
  std::vector<float> pixels(static_cast<size_t>(in.width) * in.height);
  const Image out{pixels.data(), in.width, in.height};
  for (int y = 0; y < in.height; ++y) {
    for (int x = 0; x < in.width; ++x) out.at(x, y) = weighted_sum(in, x, y, filter);
  }
  return pixels;
}

void lesson(sd::Run& run) {
  const int width = run.value(image_width), height = run.value(image_height);
  std::vector<float> pixels = sd::random_values(static_cast<size_t>(width) * height);
  const std::vector<float> filter = sd::random_values(size_t{side} * side);
  const std::vector<float> expected = reference({pixels.data(), width, height}, filter.data());
  // The terms are positive, and each passes through at most 25 roundings on the GPU and 25 on the CPU.
  const sd::Tolerance tolerance{/*relative*/ 2 * side * side * 0x1p-24};

  const sd::DeviceBuffer<float> in_pixels(pixels), out_pixels(pixels.size()), global_filter(filter);
  CUDA_CHECK(cudaMemcpyToSymbol(constant_filter, filter.data(), sizeof constant_filter));

  const Image in{in_pixels, width, height}, out{out_pixels, width, height};
  const dim3 threads(block_width, block_height);
  const auto blocks = [&](size_t pixels_per_thread) {
    return dim3(sd::divide_rounding_up(width, block_width),
                sd::divide_rounding_up(height, block_height * pixels_per_thread));
  };
  const size_t bytes = in_pixels.bytes();
  sd::Benchmark(run, 2 * bytes)
      .version("global filter", [&] { with_global_filter<<<blocks(1), threads>>>(in, out, global_filter); })
      .version("constant filter", [&] { with_constant_filter<<<blocks(1), threads>>>(in, out); })
      .version("shared tile", [&] { with_shared_tile<1, false><<<blocks(1), threads>>>(in, out); })
      .version("16 pixels a thread", [&] { with_shared_tile<16, false><<<blocks(16), threads>>>(in, out); })
      .version("fewer edge tests", [&] { with_shared_tile<16, true><<<blocks(16), threads>>>(in, out); })
      .ceiling("a copy", [&] { CUDA_CHECK(cudaMemcpyAsync(out_pixels, in_pixels, bytes, cudaMemcpyDeviceToDevice)); })
      .check_and_time(
          [&] { out_pixels.poison(); },
          [&](const std::string& version) { run.expect_near(version, out_pixels.to_host(), expected, tolerance); });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
