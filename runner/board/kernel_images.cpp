#include "board/kernel_images.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace shakedown {
namespace {

// NVIDIA doesn't document these two headers. A test holds them against what nvcc makes.
struct FileHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct ImageHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t compressed_size, unknown, code_version;
  std::uint32_t architecture;
  std::uint32_t name_offset, name_size;
  std::uint64_t flags;
};

constexpr std::uint32_t wrapper_magic = 0x466243b1;  // what cudart passes: the next field points to the file
constexpr std::uint32_t file_magic = 0xba55ed50;
constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint16_t machine_code_kind = 2;
constexpr std::uint64_t one_gpu_only_flag = 0x100000;

template <class T>
T read_at(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

}  // namespace

std::vector<KernelImage> kernel_images(const void* code) {
  const auto* file = static_cast<const char*>(code);
  if (file != nullptr && read_at<std::uint32_t>(file) == wrapper_magic) {
    file = reinterpret_cast<const char*>(read_at<std::uintptr_t>(file + 8));
  }
  if (file == nullptr || read_at<std::uint32_t>(file) != file_magic) return {};

  const auto header = read_at<FileHeader>(file);
  std::vector<KernelImage> images;
  for (std::uint64_t at = 0; header.size - at >= sizeof(ImageHeader);) {
    const auto image = read_at<ImageHeader>(file + header.header_size + at);
    const std::uint64_t left = header.size - at;
    if (image.header_size < sizeof image || image.header_size > left || image.size > left - image.header_size)
      return {};
    if (image.kind == ptx_kind || image.kind == machine_code_kind) {
      images.push_back(
          {image.kind == ptx_kind, static_cast<int>(image.architecture), (image.flags & one_gpu_only_flag) != 0});
    }
    at += image.header_size + image.size;
  }
  return images;
}

bool can_load_any(const DeviceFacts& board, const std::vector<KernelImage>& images) {
  return images.empty() || board.compute_capability() == 0 ||
         std::any_of(images.begin(), images.end(),
                     [&](const KernelImage& image) { return loads_on(board, image) == Loads::yes; });
}

}  // namespace shakedown
