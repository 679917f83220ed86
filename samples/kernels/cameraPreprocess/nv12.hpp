// The layout of NV12 frames, and the job as the host does it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <cuda_runtime.h>

// A frame has a byte of brightness (Y) for each pixel, and then a pair of color bytes (U, V) for each 2 x 2 pixels.
// In both planes, a row begins `pitch` bytes after the one before it.
struct Nv12 {
  unsigned width, height, pitch;

  __host__ __device__ unsigned color_width() const { return (width + 1) / 2; }
  __host__ __device__ unsigned color_height() const { return (height + 1) / 2; }
  __host__ __device__ size_t color_offset() const { return size_t{height} * pitch; }
  __host__ __device__ size_t bytes() const { return color_offset() + size_t{color_height()} * pitch; }
  size_t bytes_without_padding() const { return size_t{width} * height + size_t{2} * color_width() * color_height(); }
};

// One plane of a frame, whose samples are `step` bytes apart.
struct HostPlane {
  const uint8_t* first;
  size_t width, height, pitch, step;

  // Its value at a point, where `across` and `down` go from 0 to 1 over the whole picture.
  double at(double across, double down) const {
    const double x = std::max(across * width - 0.5, 0.0), y = std::max(down * height - 0.5, 0.0);
    const auto left = static_cast<size_t>(x), top = static_cast<size_t>(y);
    const auto in_row = [&](size_t row) {
      const uint8_t* samples = first + std::min(row, height - 1) * pitch;
      return samples[left * step] * (left + 1 - x) + samples[std::min(left + 1, width - 1) * step] * (x - left);
    };
    return in_row(top) * (top + 1 - y) + in_row(top + 1) * (y - top);
  }
};

// For each frame, a red, a green and a blue plane of side x side values.
inline std::vector<float> reference(const std::vector<uint8_t>& frames, Nv12 layout, size_t side) {
  const size_t count = frames.size() / layout.bytes(), area = side * side;
  constexpr double mean[] = {123.675, 116.28, 103.53}, deviation[] = {58.395, 57.12, 57.375};
  std::vector<float> out(count * 3 * area);
  for (size_t frame = 0; frame < count; ++frame) {
    const uint8_t *brightness = &frames[frame * layout.bytes()], *color = brightness + layout.color_offset();
    const HostPlane y_plane{brightness, layout.width, layout.height, layout.pitch, 1};
    const HostPlane u_plane{color, layout.color_width(), layout.color_height(), layout.pitch, 2};
    const HostPlane v_plane{color + 1, layout.color_width(), layout.color_height(), layout.pitch, 2};
    for (size_t i = 0; i < area; ++i) {
      const size_t row = i / side, column = i % side;
      const double across = (column + 0.5) / side, down = (row + 0.5) / side;
      const double y = 1.164 * (y_plane.at(across, down) - 16);
      const double u = u_plane.at(across, down) - 128, v = v_plane.at(across, down) - 128;
      const double rgb[] = {y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u};
      for (size_t c = 0; c < 3; ++c) {
        out[(frame * 3 + c) * area + i] = static_cast<float>((std::clamp(rgb[c], 0.0, 255.0) - mean[c]) / deviation[c]);
      }
    }
  }
  return out;
}
