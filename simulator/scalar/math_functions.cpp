// The maths functions that a GPU takes from its device library. The host's library answers them, always in double
// precision, so that a single-precision result is nearly always the correctly rounded one, on any host.
#include <cmath>

#include "scalar/float_formats.hpp"
#include "scalar/scalar.hpp"

namespace shakedown::sim {
namespace scalar::math {
namespace {

// std::lgamma writes the program's `signgam`.
double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

// The angle is brought near zero first, where multiplying it by pi loses nothing.
double sine_pi(double x) {
  if (std::isfinite(x) && x == std::trunc(x)) return std::copysign(0.0, x);
  const double turn = std::remainder(x, 2.0);
  return std::sin(M_PI * (std::fabs(turn) > 0.5 ? std::copysign(1.0, turn) - turn : turn));
}

double cosine_pi(double x) {
  const double turn = std::fabs(std::remainder(x, 2.0));
  return turn < 0.25 ? std::cos(M_PI * turn) : std::sin(M_PI * (0.5 - turn));
}

double reciprocal_root(double x) { return 1 / std::sqrt(x); }

// The functions below work in long double, whose extra digits and range absorb the error of their formulas.
constexpr long double root_of_pi = 1.772453850905516027298167483341145183L;
constexpr long double root_of_two = 1.414213562373095048801688724209698079L;

// For the first two, glibc's error in double precision is larger than the one that CUDA documents.
double cube_root(double x) { return static_cast<double>(cbrtl(x)); }
double power_of_ten(double x) { return static_cast<double>(exp10l(x)); }
double reciprocal_cube_root(double x) { return static_cast<double>(1 / cbrtl(x)); }
double reciprocal_hypotenuse(double x, double y) { return static_cast<double>(1 / hypotl(x, y)); }
double normal_distribution(double x) { return static_cast<double>(std::erfc(-x / root_of_two) / 2); }

double scaled_erfc(double x) {
  const long double wide = x;
  if (x < 30) return static_cast<double>(std::exp(wide * wide) * std::erfc(wide));
  long double sum = 1;  // the asymptotic series, from its last term
  for (int term = 10; term > 0; --term) sum = 1 - sum * (2 * term - 1) / (2 * wide * wide);
  return static_cast<double>(sum / (wide * root_of_pi));
}

// Newton's method, for an argument of at most 0.5 in size.
long double central_inverse_erf(long double y) {
  long double x = y * root_of_pi / 2;
  for (int step = 0; step < 5 && x != 0; ++step) x -= (std::erf(x) - y) * std::exp(x * x) * root_of_pi / 2;
  return x;
}

long double wide_inverse_erfc(long double y) {
  if (y > 1.5L) return -wide_inverse_erfc(2 - y);
  if (y >= 0.5L) return central_inverse_erf(1 - y);
  if (y == 0) return HUGE_VALL;
  // Newton's method on the logarithm, which is nearly a parabola. A negative argument or NaN gives NaN.
  long double x = std::sqrt(-std::log(y));
  for (int step = 0; step < 7; ++step) {
    const long double tail = std::erfc(x);
    x += std::log(tail / y) * tail * std::exp(x * x) * root_of_pi / 2;
  }
  return x;
}

double inverse_erfc(double y) { return static_cast<double>(wide_inverse_erfc(y)); }

double inverse_erf(double y) {
  if (std::fabs(y) <= 0.5) return static_cast<double>(central_inverse_erf(y));
  return std::copysign(inverse_erfc(1 - std::fabs(y)), y);
}

double inverse_normal_distribution(double y) {
  return static_cast<double>(0 - root_of_two * wide_inverse_erfc(2.0L * y));
}

// The power series, whose terms all have one sign.
template <int order>
double modified_bessel(double x) {
  if (std::fabs(x) > 720) return order == 0 ? HUGE_VAL : std::copysign(HUGE_VAL, x);
  const long double half = x / 2.0L;
  long double term = order == 0 ? 1 : half;
  long double sum = term;
  for (int k = 1; std::fabs(term) > std::fabs(sum) * 0x1p-64L; ++k) {
    term *= half * half / (k * (k + order));
    sum += term;
  }
  return static_cast<double>(std::isnan(x) ? x : sum);
}

// Whole numbers arrive as doubles. A lane that holds anything else must not reach a cast.
double scale(double x, double exponent) {
  return std::scalbn(x, static_cast<int>(std::fmax(-4096, std::fmin(exponent, 4096))));
}

template <double (*function)(int, double)>
double bessel(double order, double x) {
  return order >= 0 && order <= INT32_MAX ? function(static_cast<int>(order), x) : NAN;
}

// remquo promises only the sign and the last three bits.
double quotient_bits(double x, double y) {
  int quotient = 0;
  std::remquo(x, y, &quotient);
  return quotient % 8;
}

struct Function {
  std::string_view name;
  double (*of_one)(double) = nullptr;
  double (*of_two)(double, double) = nullptr;
};

// An operation's mode is its position here.
const Function functions[] = {
    {"acos", std::acos},
    {"acosh", std::acosh},
    {"asin", std::asin},
    {"asinh", std::asinh},
    {"atan", std::atan},
    {"atanh", std::atanh},
    {"cbrt", cube_root},
    {"cos", std::cos},
    {"cosh", std::cosh},
    {"erf", std::erf},
    {"erfc", std::erfc},
    {"exp", std::exp},
    {"exp2", std::exp2},
    {"expm1", std::expm1},
    {"log", std::log},
    {"log10", std::log10},
    {"log1p", std::log1p},
    {"log2", std::log2},
    {"logb", std::logb},
    {"round", std::round},
    {"sin", std::sin},
    {"sinh", std::sinh},
    {"tan", std::tan},
    {"tanh", std::tanh},
    {"tgamma", std::tgamma},
    {"exp10", power_of_ten},
    {"j0", ::j0},
    {"j1", ::j1},
    {"y0", ::y0},
    {"y1", ::y1},
    {"lgamma", log_gamma},
    {"sinpi", sine_pi},
    {"cospi", cosine_pi},
    {"rsqrt", reciprocal_root},
    {"rcbrt", reciprocal_cube_root},
    {"erfcx", scaled_erfc},
    {"erfinv", inverse_erf},
    {"erfcinv", inverse_erfc},
    {"normcdf", normal_distribution},
    {"normcdfinv", inverse_normal_distribution},
    {"cyl_bessel_i0", modified_bessel<0>},
    {"cyl_bessel_i1", modified_bessel<1>},
    {"atan2", nullptr, std::atan2},
    {"fdim", nullptr, std::fdim},
    {"fmod", nullptr, std::fmod},
    {"hypot", nullptr, std::hypot},
    {"nextafter", nullptr, std::nextafter},
    {"pow", nullptr, std::pow},
    {"remainder", nullptr, std::remainder},
    {"rhypot", nullptr, reciprocal_hypotenuse},
    {"scalbn", nullptr, scale},
    {"jn", nullptr, bessel<::jn>},
    {"yn", nullptr, bessel<::yn>},
    {"remquo_quotient", nullptr, quotient_bits},
};

template <class Real>
Real settled(Real value) {
  if (!std::isnan(value)) return value;
  if constexpr (sizeof(Real) == 4) {
    return bit_cast<float>(float_nan);
  } else {
    return bit_cast<double>(double_nan);
  }
}

// A GPU knows no signalling NaN, for which the host's pow(1, x) and hypot(infinity, x) have other results.
template <class Real>
double argument(const void* source, unsigned lane) {
  return settled(static_cast<const Real*>(source)[lane]);
}

template <class Real>
void call_in_each_lane(void* result, const void* a, const void* b, const void*, const void*, LaneContext context) {
  const Function& function = functions[context.mode];
  for (LaneMask left = context.lanes; left != 0; left &= left - 1) {
    const unsigned lane = __builtin_ctz(left);
    const double x = argument<Real>(a, lane);
    const double value = function.of_one ? function.of_one(x) : function.of_two(x, argument<Real>(b, lane));
    static_cast<Real*>(result)[lane] = settled(static_cast<Real>(value));
  }
}

// The one function whose result in single precision is not its rounded result in double precision.
void next_float_in_each_lane(void* result, const void* a, const void* b, const void*, const void*, LaneContext) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    static_cast<float*>(result)[lane] =
        settled(std::nextafter(static_cast<const float*>(a)[lane], static_cast<const float*>(b)[lane]));
  }
}

}  // namespace
}  // namespace scalar::math

std::optional<ScalarOperation> find_math_function(std::string_view name) {
  using namespace scalar::math;
  constexpr std::string_view prefix = "__nv_";
  if (name.size() <= prefix.size() || name.substr(0, prefix.size()) != prefix) return std::nullopt;
  name.remove_prefix(prefix.size());
  for (const Function& function : functions) {
    const bool single = name.back() == 'f' && name.substr(0, name.size() - 1) == function.name;
    if (!single && name != function.name) continue;
    ScalarOperation operation;
    operation.function = single ? call_in_each_lane<float> : call_in_each_lane<double>;
    if (name == "nextafterf") operation.function = next_float_in_each_lane;
    operation.mode = static_cast<std::uint32_t>(&function - functions);
    operation.result = scalar::value_type(single ? scalar::Type::f32 : scalar::Type::f64);
    operation.sources.assign(function.of_one ? 1 : 2, operation.result);
    return operation;
  }
  return std::nullopt;
}

}  // namespace shakedown::sim
