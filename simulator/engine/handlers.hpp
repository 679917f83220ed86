// The instructions that are not scalar, and what their `mode` means. The decoder chooses among these.
#pragma once

#include <optional>
#include <string_view>

#include "engine/grid.hpp"

namespace shakedown::sim {

void load(const Step& step);
void store(const Step& step);
void atomic(const Step& step);  // `mode` is 1 if the new value does not depend on the old one
Combine find_atomic(std::string_view operation, std::string_view type);  // null if there is none
void fence(const Step& step);

void start_copy(const Step& step);  // `mode` is its size, and the first source how much of that to read
void commit_copies(const Step& step);
void wait_for_copies(const Step& step);  // `mode` is how many groups may stay pending

void pack(const Step& step);  // `mode` is the width of a part, in bits
void unpack(const Step& step);
void address_in_frame(const Step& step);
void is_in_space(const Step& step);
void active_mask(const Step& step);
void sleep(const Step& step);
void trap(const Step& step);
void not_simulated(const Step& step);

void read_special_register(const Step& step);
std::optional<std::uint32_t> find_special_register(std::string_view name);  // as a mode

// For a function that the simulator defines itself, such as vprintf. Null for any other.
Handler find_system_call(std::string_view name);

// The first source is the member mask.
enum class Collective : std::uint32_t {
  synchronize,
  shuffle_up,
  shuffle_down,
  shuffle_butterfly,
  shuffle_index,
  vote_all,
  vote_any,
  vote_uniform,
  ballot,
  match_any,
  match_all,
  reduce,  // by `combine`
};

// The sources are the barrier's number, the count of threads, and a reduction's predicate.
struct BarrierMode {
  enum : std::uint32_t { wait, arrive, count, all, any, action = 7, aligned = 8 };
};

void load_matrices(const Step& step);  // `mode` is 1 to transpose
void multiply_matrices(const Step& step);

// The `mode` of multiply_matrices.
struct MatrixMode {
  enum Element : std::uint32_t { f16, bf16, tf32, f32, f64, s4, u4, s8, u8, s32 };
  Element a : 4, b : 4, c : 4, d : 4;
  std::uint32_t rows : 5, depth : 7, saturates : 4;
};
static_assert(sizeof(MatrixMode) == sizeof(std::uint32_t));
unsigned element_bits(MatrixMode::Element element);

}  // namespace shakedown::sim
