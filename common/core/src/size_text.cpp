#include <shakedown/size_text.hpp>

#include <shakedown/text.hpp>

namespace shakedown {

std::string size_text(std::uint64_t bytes) {
  const std::uint64_t mebibytes = bytes >> 20;
  if (mebibytes < 1024) return format("{} MiB", mebibytes);
  const double gibibytes = static_cast<double>(bytes) / (1 << 30);
  return gibibytes < 1024 ? format("{:.1f} GiB", gibibytes) : format("{:.1f} TiB", gibibytes / 1024);
}

}  // namespace shakedown
