// What the table of instructions can't see from inside a kernel: that the fast loops and the formulas agree on every
// CPU, that no value traps, and that an opcode which is not fully understood is refused.
#include "scalar/scalar.hpp"

#include <gtest/gtest.h>

#include <cfenv>
#include <cstring>
#include <random>
#include <sstream>
#include <string>

#include "scalar/formula.hpp"
#include "scalar/vectorized.hpp"

namespace shakedown::sim::scalar {
namespace {

struct alignas(32) Register {
  unsigned char bytes[warp_size * sizeof(u64)] = {};
};

std::size_t size_of(ValueType type) {
  if (type.kind == ValueType::predicate) return sizeof(LaneMask);
  return warp_size * (type.width == 64 ? sizeof(u64) : sizeof(u32));
}

// Edges of the integer types, small counts, special floats, and ties between two halves or two bfloat16 values.
u64 awkward_value(std::mt19937_64& random, bool wide) {
  constexpr u32 words[] = {0,          32,         64,         0x400,      0x7c00,
                           0x8000,     0x800000,   0x33000000, 0x38800000, 0x3f801000,
                           0x3f808000, 0x477ff000, 0x4f000000, 0x7f800000, 0x7fc00000};
  constexpr u64 double_words[] = {0, 0x100000000, 0x10000000000000, 0x3ff0000010000000, 0x7ff0000000000000};
  if (random() % 3 == 0) return random() >> (random() % 2 * (random() % 64));
  const u64 edge = wide ? double_words[random() % std::size(double_words)] : words[random() % std::size(words)];
  return (edge | (random() % 4 / 3) << (wide ? 63 : 31)) + random() % 3 - 1;
}

struct Operands {
  Register sources[4];

  Operands(const ScalarOperation& operation, std::mt19937_64& random) {
    for (std::size_t position = 0; position < operation.sources.size(); ++position) {
      const std::size_t size = operation.sources[position].width == 64 ? 8 : 4;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const u64 value = awkward_value(random, size == 8);
        std::memcpy(sources[position].bytes + lane * size, &value, size);
      }
    }
  }

  // The result overwrites the first source, and sources that the operation doesn't have are null.
  Register result_of(LaneFunction function, const ScalarOperation& operation) const {
    const auto source = [&](std::size_t i) { return i < operation.sources.size() ? &sources[i] : nullptr; };
    Register result = sources[0];
    function(&result, &result, source(1), source(2), source(3), {all_lanes, operation.mode});
    return result;
  }
};

std::vector<std::string> words_of(std::string_view list) {
  std::istringstream stream{std::string(list)};
  return {std::istream_iterator<std::string>(stream), {}};
}

void expect_same_bits(const std::string& opcode, LaneFunction function) {
  const auto formula = find_formula(opcode);
  ASSERT_TRUE(formula) << opcode;
  std::mt19937_64 random(1);
  for (int round = 0; round < 100; ++round) {
    const Operands operands(*formula, random);
    const Register expected = operands.result_of(formula->function, *formula);
    const Register actual = operands.result_of(function, *formula);
    ASSERT_EQ(std::memcmp(expected.bytes, actual.bytes, size_of(formula->result)), 0) << opcode << ", round " << round;
  }
}

TEST(Scalar, VectorizedLoopsGiveTheBitsOfTheirFormulas) {
  for (const VectorizedLoop& loop : vectorized_loops()) {
    for (const std::string& opcode : words_of(loop.opcodes)) {
      expect_same_bits(opcode, loop.portable);
      if (has_avx2()) expect_same_bits(opcode, loop.with_avx2);
    }
  }
}

TEST(Scalar, RefusesWhatItDoesNotFullyUnderstand) {
  for (const std::string& opcode : words_of(
           "add add. .s32 add.s8 add.s32.s32 add.rn.s32 add.sat.u32 add.cc.s16 add.ftz.f64 add.rz.f16 add.rn.rz.f32 "
           "mul.s32 mul.wide.s64 fma.f32 div.f32 div.approx.f64 sin.f32 min.xorsign.f32 neg.u32 shf.l.b32 setp.s32 "
           "setp.lt.b32 setp.ltu.s32 set.eq.f32.f16x2 cvt.f32.s32 cvt.s32.f32 cvt.f16.f32 cvt.rn.s32.f32 "
           "cvt.rn.e4m3x2.f32 cvt.rn.tf32.f32 add.s16x2 vadd2.u32.u32.u32 ld.global.f32")) {
    EXPECT_FALSE(find_scalar_instruction(opcode)) << opcode;
  }
  for (const std::string& name : words_of("__nv_ __nv_f __nv_expff __nv_nothing expf")) {
    EXPECT_FALSE(find_math_function(name)) << name;
  }
}

// Puts suffixes together at random. Whatever is understood must run on any values, and leave the host's rounding alone.
TEST(Scalar, RandomOpcodesRunOnAnyValues) {
  const auto names = words_of(
      "add subc mul mad madc mad24 div rem sad abs min dp2a shl shr shf bfe bfi bfind fns szext bmsk prmt fma rcp sqrt "
      "setp set slct testp cvt cvt cvt vshl");
  const auto options = words_of("rn rz rm rp rzi rni ftz sat cc lo hi wide approx clamp l lt ne and relu b4e normal");
  const auto types = words_of("b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 f32 f64");
  std::mt19937_64 random(2);
  const auto any_of = [&](const std::vector<std::string>& words) { return words[random() % words.size()]; };
  int understood = 0;
  for (int round = 0; round < 40000; ++round) {
    std::string opcode = any_of(names);
    for (u64 left = random() % 3; left > 0; --left) opcode += "." + any_of(options);
    for (u64 left = 1 + random() % 2; left > 0; --left) opcode += "." + any_of(types);
    const auto operation = find_scalar_instruction(opcode);
    if (!operation) continue;
    ++understood;
    const Operands operands(*operation, random);
    operands.result_of(operation->function, *operation);
    if (operation->second != nullptr) operands.result_of(operation->second, *operation);
    ASSERT_EQ(std::fegetround(), FE_TONEAREST) << opcode;
  }
  EXPECT_GT(understood, 1000);
}

TEST(Scalar, EverySixteenBitValueSurvivesARoundTrip) {
  for (u32 bits = 0; bits <= 0xffff; ++bits) {
    ASSERT_EQ(round_to_half(half_to_float(bits)), (bits & 0x7fff) > 0x7c00 ? 0x7fff : bits);
    ASSERT_EQ(round_to_bfloat16(bfloat16_to_float(bits)), (bits & 0x7fff) > 0x7f80 ? 0x7fff : bits);
  }
}

}  // namespace
}  // namespace shakedown::sim::scalar
