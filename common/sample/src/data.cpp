#include <shakedown/data.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace shakedown {
namespace {

// The standard fixes this engine's output, but not that of its distributions, so none is used.
std::mt19937_64 engine;

std::uint32_t random_bits() { return static_cast<std::uint32_t>(engine()); }

}  // namespace

void seed_random(std::uint64_t seed) { engine.seed(seed); }

void fill_random(float* values, std::size_t count) {
  constexpr std::uint32_t floats_from_one_to_two = 1U << 23;
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = 1.0F + static_cast<float>(random_bits() % floats_from_one_to_two) / floats_from_one_to_two;
  }
}

std::vector<float> normal_values(std::size_t count) {
  // The Box-Muller transform would take seconds for a large matrix, so it fills a table, and the values come from that.
  std::vector<float> table(1 << 16);
  const auto uniform = [] { return (random_bits() + 0.5) * 0x1p-32; };
  for (float& value : table) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    value = static_cast<float>(radius * std::cos(2 * M_PI * uniform()));
  }
  const std::vector<std::uint8_t> bytes = random_values<std::uint8_t>(2 * count);
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = table[bytes[2 * i] << 8 | bytes[2 * i + 1]];
  return values;
}

std::vector<float> squares_of(const float* values, std::size_t count) {
  std::vector<float> squares(count);
  for (std::size_t i = 0; i < count; ++i) squares[i] = values[i] * values[i];
  return squares;
}

void fill_random(std::uint32_t* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] = random_bits();
}

void fill_random(std::uint8_t* values, std::size_t count) {
  for (std::size_t i = 0; i < count; i += sizeof(std::uint64_t)) {
    const std::uint64_t bits = engine();
    std::memcpy(values + i, &bits, std::min(sizeof bits, count - i));
  }
}

}  // namespace shakedown
