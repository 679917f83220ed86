// A camera gives NV12 frames, and a neural network wants small, square, normalized RGB planes in FP16.
//   three kernels   one resizes, one converts the colors and one normalizes, with floats in memory between them
//   fused           one kernel does all three, and keeps each pixel in registers
//   strips          a thread makes four pixels of one column, which share their place across the frame
#include <cfloat>

#include <cuda_fp16.h>

#include <shakedown/sample.hpp>

#include "nv12.hpp"
namespace sd = shakedown;

constexpr sd::SizeOption frames{"frames", "to prepare in one launch", /*quick*/ 2, /*bench*/ 32, /*limit*/ 4096};
constexpr sd::SizeOption width{"width", "of a frame, in pixels", /*quick*/ 1001, /*bench*/ 1920, /*limit*/ 8192};
constexpr sd::SizeOption height{"height", "of a frame, in pixels", /*quick*/ 563, /*bench*/ 1080, /*limit*/ 8192};
constexpr sd::SizeOption side{"side", "of the square output", /*quick*/ 333, /*bench*/ 640, /*limit*/ 8192};
const auto sample = sd::Sample("Resize, convert and normalize a camera's frames in one kernel")
                        .option(frames, sd::Scale::with_memory)
                        .option(width)
                        .option(height)
                        .option(side)
                        .when_simulated(side, 133);

struct Job {
  const uint8_t* frames;
  Nv12 layout;
  unsigned side;
  float2 brightness_step, color_step;  // how far each plane moves on, across and down, from one output to the next
};

// Along one axis, an output lies between two samples of the input. `weight` is the share of the second.
struct Between {
  unsigned first, second;
  float weight;
};

// The halves are there because a pixel's value belongs to its center, and not to its corner.
__device__ Between locate(unsigned output, float step, unsigned samples) {
  const float place = fmaxf((output + 0.5F) * step - 0.5F, 0);
  const auto first = static_cast<unsigned>(place);
  return {first, min(first + 1, samples - 1), place - first};
}

__device__ float mix(float a, float b, float weight) { return a + (b - a) * weight; }

template <class Sample>
struct Corners {
  Sample top_left, top_right, bottom_left, bottom_right;
};

template <class Sample>
__device__ Corners<Sample> load_corners(const uint8_t* plane, unsigned pitch, Between x, Between y) {
  const auto at = [&](unsigned row_start, unsigned column) {
    return __ldg(reinterpret_cast<const Sample*>(plane + (row_start + column * unsigned{sizeof(Sample)})));
  };
  const unsigned top = y.first * pitch, bottom = y.second * pitch;
  return {at(top, x.first), at(top, x.second), at(bottom, x.first), at(bottom, x.second)};
}

__device__ float bilinear(Corners<uint8_t> c, Between x, Between y) {
  return mix(mix(c.top_left, c.top_right, x.weight), mix(c.bottom_left, c.bottom_right, x.weight), y.weight);
}

// Y, U and V for one pixel of the output. The grid's third dimension picks the frame.
__device__ float3 resized(const Job& job, unsigned column, unsigned row) {
  const Nv12 layout = job.layout;
  const uint8_t* frame = job.frames + blockIdx.z * layout.bytes();
  const Between x = locate(column, job.brightness_step.x, layout.width);
  const Between y = locate(row, job.brightness_step.y, layout.height);
  const Between color_x = locate(column, job.color_step.x, layout.color_width());
  const Between color_y = locate(row, job.color_step.y, layout.color_height());
  const auto brightness = load_corners<uint8_t>(frame, layout.pitch, x, y);
  const auto [a, b, c, d] = load_corners<uchar2>(frame + layout.color_offset(), layout.pitch, color_x, color_y);
  return {bilinear(brightness, x, y), bilinear({a.x, b.x, c.x, d.x}, color_x, color_y),
          bilinear({a.y, b.y, c.y, d.y}, color_x, color_y)};
}

// By BT.601 in its limited range, where black has a Y of 16 and white has 235.
__device__ float3 to_rgb(float3 yuv) {
  const auto clamp = [](float value) { return fminf(fmaxf(value, 0), 255); };
  const float y = 1.164F * (yuv.x - 16), u = yuv.y - 128, v = yuv.z - 128;
  return {clamp(y + 1.596F * v), clamp(y - 0.392F * u - 0.813F * v), clamp(y + 2.017F * u)};
}

// By the mean and the standard deviation of each color in ImageNet. A product costs much less than a division.
__device__ float3 normalized(float3 rgb) {
  return {(rgb.x - 123.675F) * (1 / 58.395F), (rgb.y - 116.28F) * (1 / 57.12F), (rgb.z - 103.53F) * (1 / 57.375F)};
}

// One pixel of this block's frame, in an image of three planes.
struct Pixel {
  unsigned column, row, side;

  __device__ bool inside() const { return column < side && row < side; }
  __device__ size_t area() const { return size_t{side} * side; }
  __device__ size_t index() const { return 3 * area() * blockIdx.z + (size_t{row} * side + column); }
  __device__ float3 load(const float* image) const {
    return {image[index()], image[index() + area()], image[index() + 2 * area()]};
  }
  template <class Value>
  __device__ void store(Value* image, float3 values) const {
    image[index()] = values.x;
    image[index() + area()] = values.y;
    image[index() + 2 * area()] = values.z;
  }
};

__device__ Pixel my_pixel(unsigned side) {
  return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, side};
}

__global__ void resize(Job job, float* image) {
  const Pixel pixel = my_pixel(job.side);
  if (pixel.inside()) pixel.store(image, resized(job, pixel.column, pixel.row));
}

__global__ void convert(float* image, unsigned side) {
  const Pixel pixel = my_pixel(side);
  if (pixel.inside()) pixel.store(image, to_rgb(pixel.load(image)));
}

__global__ void normalize(const float* image, half* out, unsigned side) {
  const Pixel pixel = my_pixel(side);
  if (pixel.inside()) pixel.store(out, normalized(pixel.load(image)));
}

__global__ void fused(Job job, half* out) {
  const Pixel pixel = my_pixel(job.side);
  if (pixel.inside()) pixel.store(out, normalized(to_rgb(resized(job, pixel.column, pixel.row))));
}

constexpr unsigned strip_rows = 4, block_columns = 64, block_rows = 2;

// Asking for only 8 blocks on each SM lets the compiler spend registers on loads that are in flight.
__global__ void __launch_bounds__(block_columns* block_rows, 8) strips(Job job, half* out) {
  const Pixel strip = my_pixel(job.side);
  const unsigned top = strip.row * strip_rows;
  if (strip.column >= job.side) return;

  // No branch stands between the rows' loads, so they can be in flight together. A row past the end repeats the last.
  float3 yuv[strip_rows];
#pragma unroll
  for (unsigned i = 0; i < strip_rows; ++i) yuv[i] = resized(job, strip.column, min(top + i, job.side - 1));
#pragma unroll
  for (unsigned i = 0; i < strip_rows; ++i) {
    const Pixel pixel{strip.column, top + i, job.side};
    if (pixel.inside()) pixel.store(out, normalized(to_rgb(yuv[i])));
  }
}

std::vector<float> as_floats(const std::vector<half>& halves) {
  std::vector<float> floats(halves.size());
  std::transform(halves.begin(), halves.end(), floats.begin(), [](half value) { return __half2float(value); });
  return floats;
}

// The result is rounded to FP16. Before that, a float misplaces a pixel by up to FLT_EPSILON of the frame's size on
// each axis. A sample may differ from its neighbor by 255, and blue magnifies that most. The 16 covers the other
// roundings.
sd::Tolerance rounding(Nv12 layout) {
  constexpr double steepest = 255 * (1.164 + 2.017) / 57.375;
  return {/*relative*/ 1.0 / 2048, /*absolute*/ steepest * (layout.width + layout.height + 16) * FLT_EPSILON};
}

void lesson(sd::Run& run) {
  const unsigned count = run.value(frames), size = run.value(side), across = run.value(width), down = run.value(height);
  const Nv12 layout{across, down, /*pitch*/ static_cast<unsigned>(sd::divide_rounding_up(across, 256) * 256)};
  const std::vector<uint8_t> input = sd::random_values<uint8_t>(count * layout.bytes());
  const std::vector<float> expected = reference(input, layout, size);
  const sd::DeviceBuffer<uint8_t> in(input);
  const sd::DeviceBuffer<float> image(expected.size());
  const sd::DeviceBuffer<half> out(expected.size());
  const auto step = [&](float columns, float rows) { return float2{columns / size, rows / size}; };
  const Job job{in, layout, size, step(across, down), step(layout.color_width(), layout.color_height())};

  const dim3 threads(block_columns, block_rows);
  const auto blocks = [&](size_t rows_per_thread) {
    return dim3(sd::divide_rounding_up(size, threads.x), sd::divide_rounding_up(size, threads.y * rows_per_thread),
                count);
  };
  const auto three_kernels = [&] {
    resize<<<blocks(1), threads>>>(job, image);
    convert<<<blocks(1), threads>>>(image, size);
    normalize<<<blocks(1), threads>>>(image, out, size);
  };

  // A copy reads and writes each of its bytes, so a copy of half the bytes moves as many as the job.
  const size_t bytes = count * layout.bytes_without_padding() + out.bytes();
  const sd::DeviceBuffer<uint8_t> from(bytes / 2), to(bytes / 2);
  sd::Benchmark(run, bytes)
      .version("three kernels", three_kernels)
      .version("fused", [&] { fused<<<blocks(1), threads>>>(job, out); })
      .version("strips", [&] { strips<<<blocks(strip_rows), threads>>>(job, out); })
      .ceiling("a copy", [&] { CUDA_CHECK(cudaMemcpyAsync(to, from, to.bytes(), cudaMemcpyDeviceToDevice)); })
      .check_and_time([&] { out.poison(); },
                      [&](const std::string& version) {
                        run.expect_near(version, as_floats(out.to_host()), expected, rounding(layout));
                      });
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
