// An array holds an image in a layout that only the GPU knows. Kernels write it through a surface, and read it through
// a texture, whose hardware blends neighbours and deals with the edges.
#include <cmath>

#include <shakedown/sample.hpp>
namespace sd = shakedown;

const auto sample = sd::Sample("Write an array through a surface, and sample it with each filter and address mode")
                        .needs(sd::Capability::textures);

// Powers of two, so that a position in texels turns into one from 0 to 1 with no rounding.
constexpr int width = 64, height = 32;
// The points to sample: a grid in steps of 3/4 texel that runs over the edges, and never hits a texel's boundary.
constexpr int points_across = 256, points_down = 128;
__host__ __device__ float position(int step, int size) { return 0.75f * step - size + 0.125f; }

__global__ void write_image(cudaSurfaceObject_t surface, const float* pixels) {
  const int x = threadIdx.x, y = blockIdx.x;
  surf2Dwrite(pixels[y * width + x], surface, x * sizeof(float), y);  // a surface's x is in bytes
}

__global__ void sample_image(cudaTextureObject_t texture, float* samples) {
  const int across = threadIdx.x, down = blockIdx.x;
  samples[down * points_across + across] =
      tex2D<float>(texture, position(across, width) / width, position(down, height) / height);
}

// What the hardware does, in plain code. The texel that stands in for `i`, or -1 for the border.
int address(int i, int size, cudaTextureAddressMode mode) {
  const int in_two_copies = (i % (2 * size) + 2 * size) % (2 * size);
  switch (mode) {
    case cudaAddressModeClamp: return std::clamp(i, 0, size - 1);
    case cudaAddressModeWrap: return in_two_copies % size;
    case cudaAddressModeMirror: return in_two_copies < size ? in_two_copies : 2 * size - 1 - in_two_copies;
    default: return i >= 0 && i < size ? i : -1;
  }
}

float reference(const std::vector<float>& pixels, float x, float y, const cudaTextureDesc& how) {
  const auto texel = [&](double at_x, double at_y) {
    const int column = address(static_cast<int>(std::floor(at_x)), width, how.addressMode[0]);
    const int row = address(static_cast<int>(std::floor(at_y)), height, how.addressMode[1]);
    return column < 0 || row < 0 ? 0.0 : pixels[row * width + column];
  };
  if (how.filterMode == cudaFilterModePoint) return static_cast<float>(texel(x, y));
  // A texel's value lies at its centre, half a texel in.
  const double left = x - 0.5, top = y - 0.5, a = left - std::floor(left), b = top - std::floor(top);
  return static_cast<float>((1 - b) * ((1 - a) * texel(left, top) + a * texel(left + 1, top)) +
                            b * ((1 - a) * texel(left, top + 1) + a * texel(left + 1, top + 1)));
}

void check_sampling(sd::Run& run, const std::string& what, const cudaResourceDesc& image,
                    const std::vector<float>& pixels, cudaTextureFilterMode filter, cudaTextureAddressMode mode) {
  cudaTextureDesc how{};
  how.addressMode[0] = how.addressMode[1] = mode;
  how.filterMode = filter;
  how.normalizedCoords = 1;  // with positions in texels, wrap and mirror silently act as clamp
  sd::Texture texture;
  CUDA_CHECK(cudaCreateTextureObject(texture.out(), &image, &how, nullptr));

  const sd::DeviceBuffer<float> samples(size_t{points_across} * points_down);
  sample_image<<<points_down, points_across>>>(texture, samples);
  CUDA_CHECK(cudaGetLastError());

  std::vector<float> expected;
  for (int down = 0; down < points_down; ++down) {
    for (int across = 0; across < points_across; ++across) {
      expected.push_back(reference(pixels, position(across, width), position(down, height), how));
    }
  }
  // The hardware's weights have 8 bits. Ours are eighths, which those hold exactly, so only rounding is left.
  run.expect_near(what, samples.to_host(), expected, {/*relative*/ filter == cudaFilterModePoint ? 0 : 0x1p-20});
}

void lesson(sd::Run& run) {
  const cudaChannelFormatDesc one_float = cudaCreateChannelDesc<float>();
  sd::Array array;
  CUDA_CHECK(cudaMallocArray(array.out(), &one_float, width, height, cudaArraySurfaceLoadStore));
  cudaResourceDesc image{};
  image.resType = cudaResourceTypeArray;
  image.res.array.array = array;

  const size_t row_bytes = width * sizeof(float);
  const std::vector<float> pixels = sd::random_values(size_t{width} * height);
  std::vector<float> read_back(pixels.size());
  sd::poison(read_back.data(), read_back.size());
  CUDA_CHECK(cudaMemcpy2DToArray(array, 0, 0, read_back.data(), row_bytes, row_bytes, height, cudaMemcpyHostToDevice));

  sd::Surface surface;
  CUDA_CHECK(cudaCreateSurfaceObject(surface.out(), &image));
  const sd::DeviceBuffer<float> device_pixels(pixels);
  write_image<<<height, width>>>(surface, device_pixels);  // a texture sees these writes only from the next kernel on
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(
      cudaMemcpy2DFromArray(read_back.data(), row_bytes, array, 0, 0, row_bytes, height, cudaMemcpyDeviceToHost));
  run.expect_equal("surface writes", read_back, pixels);

  const std::pair<std::string, cudaTextureAddressMode> modes[] = {{"clamp", cudaAddressModeClamp},
                                                                  {"border", cudaAddressModeBorder},
                                                                  {"wrap", cudaAddressModeWrap},
                                                                  {"mirror", cudaAddressModeMirror}};
  for (const auto& [name, mode] : modes) {
    check_sampling(run, "nearest texel, " + name, image, pixels, cudaFilterModePoint, mode);
    check_sampling(run, "linear blend, " + name, image, pixels, cudaFilterModeLinear, mode);
  }
}

int main(int argc, char** argv) { return sample.main(argc, argv, lesson); }
