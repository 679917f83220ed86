// ldmatrix and mma. Lane t belongs to group t / 4, which holds one row of A, one column of B and one row of the sums.
#include <algorithm>
#include <cmath>

#include "engine/handlers.hpp"
#include "engine/regions.hpp"
#include "support/bits.hpp"

namespace shakedown::sim {
namespace {

constexpr unsigned most_rows = 16, columns = 8, most_depth = 64;

const std::vector<float>& every_half() {
  // It is never destroyed, since kernels still run after the program's static destructors.
  static const std::vector<float>& values = *[] {
    auto& all = *new std::vector<float>(1 << 16);
    for (std::size_t bits = 0; bits < all.size(); ++bits) all[bits] = half_to_float(static_cast<std::uint16_t>(bits));
    return &all;
  }();
  return values;
}

// A register's elements for all lanes. Every element type fits a double exactly.
void widen(const Frame& frame, Operand operand, MatrixMode::Element element, unsigned part, PerLane<double>& values) {
  const auto* const words = frame.values<std::uint32_t>(operand);
  const unsigned bits = element_bits(element), shift = part * bits;
  const auto each = [&](auto value_of) {
    for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = value_of(words[lane] >> shift);
  };
  switch (element) {
    case MatrixMode::f16:
      each([halves = every_half().data()](std::uint32_t word) { return halves[word & 0xffff]; });
      break;
    case MatrixMode::bf16: each([](std::uint32_t word) { return from_bits<float>(word << 16); }); break;
    case MatrixMode::tf32: each([](std::uint32_t word) { return from_bits<float>(word & ~0x1fffU); }); break;
    case MatrixMode::f32: each(from_bits<float>); break;
    case MatrixMode::f64: std::memcpy(values.data(), words, sizeof values); break;
    case MatrixMode::u4:
    case MatrixMode::u8: each([&](std::uint32_t word) { return word & first_lanes(bits); }); break;
    default: each([&](std::uint32_t word) { return static_cast<std::int32_t>(word << (32 - bits)) >> (32 - bits); });
  }
}

std::uint64_t narrow(double sum, MatrixMode mode) {
  if (mode.d == MatrixMode::f16) return round_to_half(sum);
  if (mode.d == MatrixMode::s32) {
    if (mode.saturates != 0) sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(sum));
  }
  return mode.d == MatrixMode::f32 ? to_bits(static_cast<float>(sum)) : to_bits(sum);
}

unsigned per_register(MatrixMode::Element element) { return std::max(32 / element_bits(element), 1U); }

class Product {
 public:
  explicit Product(const Step& step) : step_(step), input_(step.instruction.inputs.data()) {
    std::memcpy(&mode_, &step.instruction.mode, sizeof mode_);
  }

  void run() {
    const unsigned halves = mode_.rows / 8;
    read_factor(mode_.a, halves, a_, unset_rows_);
    read_factor(mode_.b, 1, b_, unset_columns_);
    read_sums();
    if (mode_.d == MatrixMode::f64) {
      accumulate([](double a, double b, double sum) { return std::fma(a, b, sum); });
    } else {
      accumulate([](double a, double b, double sum) { return sum + a * b; });  // These products are exact.
    }
    write_sums();
  }

 private:
  using Factor = double[most_depth][most_rows];

  template <class MultiplyAdd>
  void accumulate(MultiplyAdd multiply_add) {
    const unsigned depth = mode_.depth;
    for (unsigned row = 0; row < mode_.rows; ++row) {
      std::array<double, columns> sums = sums_[row];  // a copy, which stays in vector registers
      for (unsigned k = 0; k < depth; ++k) {
        for (unsigned column = 0; column < columns; ++column)
          sums[column] = multiply_add(a_[k][row], b_[k][column], sums[column]);
      }
      sums_[row] = sums;
    }
  }

  // The registers take the upper and lower 8 rows in turn, and then go on along the depth.
  void read_factor(MatrixMode::Element element, unsigned halves, Factor& factor, std::uint32_t& unset_lines) {
    const unsigned parts = per_register(element);
    for (unsigned index = 0; index < halves * mode_.depth / (4 * parts); ++index, ++input_) {
      const unsigned first_line = index % halves * 8, first_k = index / halves * 4 * parts;
      for (unsigned part = 0; part < parts; ++part) {
        widen(step_.frame, *input_, element, part, values_);
        for (unsigned lane = 0; lane < warp_size; ++lane) {
          factor[first_k + lane % 4 * parts + part][first_line + lane / 4] = values_[lane];
        }
      }
      for (const unsigned lane : Each(unset_lanes(*input_))) unset_lines |= only(first_line + lane / 4);
    }
  }

  // Each lane has two neighbours in its row, and with 16 rows, the two that are 8 rows below.
  static unsigned row_of(unsigned lane, unsigned index) { return index / 2 * 8 + lane / 4; }
  static unsigned column_of(unsigned lane, unsigned index) { return lane % 4 * 2 + index % 2; }

  void read_sums() {
    const unsigned parts = per_register(mode_.c);
    for (unsigned index = 0; index < mode_.rows / 4U; ++index) {
      widen(step_.frame, input_[index / parts], mode_.c, index % parts, values_);
      for (unsigned lane = 0; lane < warp_size; ++lane)
        sums_[row_of(lane, index)][column_of(lane, index)] = values_[lane];
      unset_sums_[index] = unset_lanes(input_[index / parts]);
    }
  }

  void write_sums() {
    const unsigned parts = per_register(mode_.d);
    for (unsigned index = 0; index < mode_.rows / 4U; ++index) {
      const Operand output = step_.instruction.outputs[index / parts];
      const unsigned shift = index % parts * 16;
      LaneMask unset = unset_sums_[index];
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const unsigned row = row_of(lane, index), column = column_of(lane, index);
        const std::uint64_t lower_part = shift == 0 ? 0 : step_.frame.get(output, lane);
        step_.frame.put(output, lane, narrow(sums_[row][column], mode_) << shift | lower_part);
        if (has(unset_rows_, row) || has(unset_columns_, column)) unset |= only(lane);
      }
      if (shift == 0) step_.frame.mark(output, all_lanes, {unset, origin_});
    }
  }

  LaneMask unset_lanes(Operand operand) {
    const Unset unset = step_.frame.unset(operand);
    if (unset.lanes != 0) origin_ = unset.origin;
    return unset.lanes;
  }

  const Step& step_;
  const Operand* input_;
  MatrixMode mode_{};
  PerLane<double> values_;
  Factor a_, b_;
  std::array<double, columns> sums_[most_rows];
  std::uint32_t unset_rows_ = 0, unset_columns_ = 0, origin_ = 0;
  std::array<LaneMask, 4> unset_sums_{};
};

}  // namespace

unsigned element_bits(MatrixMode::Element element) {
  constexpr unsigned bits[] = {16, 16, 32, 32, 64, 4, 4, 8, 8, 32};
  return bits[element];
}

void multiply_matrices(const Step& step) { Product(step).run(); }

// Lanes 8m to 8m + 7 point to the rows of matrix m, which has 8 x 8 elements of 16 bits.
void load_matrices(const Step& step) {
  const Instruction& instruction = step.instruction;
  const auto matrices = static_cast<unsigned>(instruction.outputs.size());
  std::uint16_t rows[warp_size][8], set[warp_size][8];
  const Step readers{step.warp, step.frame, instruction, first_lanes(8 * matrices)};
  for (Accesses accesses(readers, instruction.address, instruction.memory.space, AccessKind::read, 16);
       accesses.next();) {
    const Access access = accesses.access();
    if (access.region.space != Space::shared) {
      stop(step, first_lane(access.lanes), Stop::not_simulated, "ldmatrix outside shared memory");
    }
    announce_access(access);
    for (const unsigned lane : Each(access.lanes)) {
      std::memcpy(rows[lane], access.region.data + access.offsets[lane], sizeof rows[lane]);
      std::memcpy(set[lane], access.region.set + access.offsets[lane], sizeof set[lane]);
      if (set[lane][0] == 0 || set[lane][7] == 0) announce(step.grid(), &Observer::loaded_unset, access, lane);
    }
  }
  for (unsigned matrix = 0; matrix < matrices; ++matrix) {
    auto* const words = step.frame.values<std::uint32_t>(instruction.outputs[matrix]);
    LaneMask unset = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto pair_from = [&](const std::uint16_t(&from)[warp_size][8]) {
        const unsigned across = lane / 4, along = lane % 4 * 2, first = 8 * matrix;
        if (instruction.mode == 0)
          return from[first + across][along] | std::uint32_t{from[first + across][along + 1]} << 16;
        return from[first + along][across] | std::uint32_t{from[first + along + 1][across]} << 16;
      };
      words[lane] = pair_from(rows);
      if (pair_from(set) == 0) unset |= only(lane);
    }
    step.frame.mark(instruction.outputs[matrix], all_lanes, {unset, instruction.number});
  }
}

}  // namespace shakedown::sim
