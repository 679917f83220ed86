// Floating-point arithmetic, in every format. It is done in double precision, and then rounded to the format. That
// gives the correctly rounded result for all but fma, since a double has over twice the digits of any narrower format.
// The approximate instructions are as exact as the others, which is within their documented error.
#include <cfenv>
#include <cmath>

#include "scalar/formula.hpp"

namespace shakedown::sim::scalar {
namespace floating {
namespace {

struct Reals {
  double a, b, c;
};
using RealFormula = double (*)(const Reals&, Mode);

// The host's own NaN differs between x86-64 and aarch64.
u64 double_nan_from(const Sources& in) {
  for (const u64 word : {in.a, in.b, in.c}) {
    if (std::isnan(bit_cast<double>(word))) return word | double_quiet_bit;
  }
  return double_nan;
}

u64 evaluate_element(RealFormula formula, const Sources& in, Mode mode) {
  const Type type = element_of(mode.type);
  const auto read = [&](u64 word) { return real_in(mode.ftz ? flushed(word, type) : word, type); };
  double value = formula({read(in.a), read(in.b), read(in.c)}, mode);
  if (mode.sat) value = clamped_to_unit(value);
  if (mode.relu) value = rectified(value);
  if (type == Type::f64 && std::isnan(value)) return double_nan_from(in);
  return mode.ftz ? encode_flushing(value, type, mode.rounding) : encode_real(value, type, mode.rounding);
}

[[gnu::noinline]] u64 evaluate(const Sources& in, Mode mode, RealFormula formula) {
  u64 result = 0;
  for (unsigned shift = 0; shift <= (is_pair(mode.type) ? 16 : 0); shift += 16) {
    result |= evaluate_element(formula, {in.a >> shift, in.b >> shift, in.c >> shift, 0}, mode) << shift;
  }
  return result;
}

template <RealFormula formula>
u64 in_any_format(const Sources& in, Mode mode) {
  return evaluate(in, mode, formula);
}

// Sets the host's rounding for as long as it lives. Rounding twice in one direction is the same as rounding once.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) : directed_(rounding != Rounding::nearest_even) {
    constexpr int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (directed_) std::fesetround(host_modes[static_cast<u32>(rounding)]);
  }
  ~HostRounding() {
    if (directed_) std::fesetround(FE_TONEAREST);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;

 private:
  bool directed_;
};

template <RealFormula formula>
void each_real(void* result, const void* a, const void* b, const void* c, const void* d, LaneContext context) {
  const HostRounding rounding(bit_cast<Mode>(context.mode).rounding);
  run_formula(result, a, b, c, d, context, in_any_format<formula>);
}

double add(const Reals& in, Mode) { return in.a + in.b; }
double subtract(const Reals& in, Mode) { return in.a - in.b; }
double multiply(const Reals& in, Mode) { return in.a * in.b; }
double reciprocal(const Reals& in, Mode) { return 1 / in.a; }
double square_root(const Reals& in, Mode) { return std::sqrt(in.a); }
double reciprocal_root(const Reals& in, Mode) { return 1 / std::sqrt(in.a); }
double sine(const Reals& in, Mode) { return std::sin(in.a); }
double cosine(const Reals& in, Mode) { return std::cos(in.a); }
double logarithm(const Reals& in, Mode) { return std::log2(in.a); }
double power_of_two(const Reals& in, Mode) { return std::exp2(in.a); }
double hyperbolic_tangent(const Reals& in, Mode) { return std::tanh(in.a); }
double absolute(const Reals& in, Mode) { return std::fabs(in.a); }
double negate(const Reals& in, Mode) { return -in.a; }

double fused_multiply_add(const Reals& in, Mode mode) {
  if (mode.type == Type::f64 || mode.rounding != Rounding::nearest_even) return std::fma(in.a, in.b, in.c);
  // The product is exact. An inexact sum is moved to its odd neighbour, so that it can't pass for a tie later.
  const double product = in.a * in.b;
  const double sum = product + in.c;
  const double part = sum - product;
  const double error = (product - (sum - part)) + (in.c - part);
  if (!std::isfinite(sum) || error == 0 || (bit_cast<u64>(sum) & 1)) return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

enum Accuracy : u32 { rounded, approximate, full_range };

// div.approx multiplies by the reciprocal, which is flushed to zero where it is subnormal.
double divide(const Reals& in, Mode mode) {
  if (mode.variant == approximate && std::fabs(in.b) > 0x1p126) return in.a * std::copysign(0.0, in.b);
  return in.a / in.b;
}

enum LimitOption : u32 { keeps_nan = 1, xor_sign = 2 };

template <bool larger>
double limit(const Reals& in, Mode mode) {
  if ((mode.variant & keeps_nan) && (std::isnan(in.a) || std::isnan(in.b))) return NAN;
  const double a = mode.variant & xor_sign ? std::fabs(in.a) : in.a;
  const double b = mode.variant & xor_sign ? std::fabs(in.b) : in.b;
  const bool a_is_less = a < b || (a == b && std::signbit(a));
  const double chosen = std::isnan(b) || (!std::isnan(a) && a_is_less != larger) ? a : b;
  return (mode.variant & xor_sign) && std::signbit(in.a) != std::signbit(in.b) ? -chosen : chosen;
}

u64 copy_sign(const Sources& in, Mode mode) {
  const u64 magnitude = low_bits(width(mode.type) - 1);
  return (in.a & ~magnitude) | (in.b & magnitude);
}

// rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 read and write only the upper half of a double.
template <RealFormula formula>
u64 of_upper_word(const Sources& in, Mode mode) {
  constexpr u64 upper = ~low_bits(32);
  const u64 word = evaluate({in.a & upper, 0, 0, 0}, mode, formula);
  return std::isnan(bit_cast<double>(word)) ? u64{float_nan} << 32 : word & upper;
}

// Which suffixes an instruction takes, beside its type and .ftz.
enum class Suffixes { none, optional_rounding, rounding, rounding_or_approximate, approximate, limit };

struct Row {
  UniformInstruction uniform;
  Suffixes suffixes;
};

constexpr std::string_view any_format = "f16 f16x2 bf16 bf16x2 f32 f64";
constexpr Row rows[] = {
    {{"add", any_format, 2, each_real<add>}, Suffixes::optional_rounding},
    {{"sub", any_format, 2, each_real<subtract>}, Suffixes::optional_rounding},
    {{"mul", any_format, 2, each_real<multiply>}, Suffixes::optional_rounding},
    {{"fma", any_format, 3, each_real<fused_multiply_add>}, Suffixes::rounding},
    {{"mad", "f32 f64", 3, each_real<fused_multiply_add>}, Suffixes::rounding},
    {{"div", "f32 f64", 2, each_real<divide>}, Suffixes::rounding_or_approximate},
    {{"rcp", "f32 f64", 1, each_real<reciprocal>}, Suffixes::rounding_or_approximate},
    {{"sqrt", "f32 f64", 1, each_real<square_root>}, Suffixes::rounding_or_approximate},
    {{"rsqrt", "f32 f64", 1, each_real<reciprocal_root>}, Suffixes::approximate},
    {{"sin", "f32", 1, each_real<sine>}, Suffixes::approximate},
    {{"cos", "f32", 1, each_real<cosine>}, Suffixes::approximate},
    {{"lg2", "f32", 1, each_real<logarithm>}, Suffixes::approximate},
    {{"ex2", "f16 f16x2 f32", 1, each_real<power_of_two>}, Suffixes::approximate},
    {{"tanh", "f16 f16x2 f32", 1, each_real<hyperbolic_tangent>}, Suffixes::approximate},
    {{"abs", any_format, 1, each_real<absolute>}, Suffixes::none},
    {{"neg", any_format, 1, each_real<negate>}, Suffixes::none},
    {{"min", any_format, 2, each_real<limit<false>>}, Suffixes::limit},
    {{"max", any_format, 2, each_real<limit<true>>}, Suffixes::limit},
    {{"copysign", "f32 f64", 2, each_lane<copy_sign>}, Suffixes::none},
};

void decode_rounded(Opcode& opcode, Mode& mode, bool required) {
  const bool narrow = width(element_of(mode.type)) == 16;
  const auto rounding = opcode.take_any(narrow ? "rn" : "rn rz rm rp");
  opcode.require(rounding.has_value() || !required);
  mode.rounding = static_cast<Rounding>(rounding.value_or(0));
  mode.relu = narrow && opcode.is("fma") && opcode.take("relu");
  const bool may_saturate = mode.type != Type::f64 && !is_bfloat16(mode.type) && !opcode.is("div rcp sqrt");
  mode.sat = may_saturate && !mode.relu && opcode.take("sat");
}

void decode_suffixes(Opcode& opcode, Mode& mode, Suffixes suffixes) {
  switch (suffixes) {
    case Suffixes::none: return;
    case Suffixes::optional_rounding: return decode_rounded(opcode, mode, false);
    case Suffixes::rounding: return decode_rounded(opcode, mode, true);
    case Suffixes::approximate: return opcode.require(opcode.take("approx"));
    case Suffixes::rounding_or_approximate:
      if (mode.type == Type::f32 && opcode.take("approx")) {
        mode.variant = approximate;
      } else if (mode.type == Type::f32 && opcode.is("div") && opcode.take("full")) {
        mode.variant = full_range;
      } else {
        decode_rounded(opcode, mode, true);
      }
      return;
    case Suffixes::limit:
      if (mode.type == Type::f64) return;
      if (opcode.take("NaN")) mode.variant |= keeps_nan;
      if (opcode.take("xorsign")) {
        mode.variant |= xor_sign;
        opcode.require(opcode.take("abs"));
      }
  }
}

}  // namespace
}  // namespace floating

void decode_floating(Opcode& opcode, Instruction& instruction) {
  using namespace floating;
  Mode& mode = instruction.mode;
  for (const Row& row : rows) {
    if (opcode.name() != row.uniform.name) continue;
    row.uniform.decode(opcode, instruction);
    if (mode.type == Type::f64 && opcode.is("rcp rsqrt") && opcode.take("ftz")) {
      mode.ftz = true;
      instruction.function =
          opcode.is("rcp") ? each_lane<of_upper_word<reciprocal>> : each_lane<of_upper_word<reciprocal_root>>;
      return opcode.require(opcode.take("approx"));
    }
    mode.ftz = mode.type != Type::f64 && !is_bfloat16(mode.type) && !opcode.is("copysign tanh") && opcode.take("ftz");
    return decode_suffixes(opcode, mode, row.suffixes);
  }
}

}  // namespace shakedown::sim::scalar
