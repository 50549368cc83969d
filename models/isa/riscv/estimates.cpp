#include "models/isa/riscv/estimates.h"

#include <bit>
#include <cmath>

namespace pmusim::riscv {
namespace {

constexpr int kEstimateBits = 7;

constexpr int bias_of(FloatFormat format) { return 1 - format.min_exponent(); }
constexpr FloatBits one_in(FloatFormat format) { return bias_of(format) * format.min_normal(); }
constexpr bool is_zero_or_not_finite(FloatFormat format, FloatBits a) {
  return format.is_zero(a) || format.magnitude(a) >= format.infinity();
}

struct Interval {
  int exponent;   // biased, and 0 or less for a subnormal number
  double middle;  // of the significands, from 1 to 2, that share their leading bits
};

// Each entry of the specification's two tables is the function's value in the middle of its interval,
// rounded.
Interval interval_around(FloatFormat format, FloatBits a, int leading_bits) {
  const FloatBits magnitude = format.magnitude(a);
  const int shift = magnitude < format.min_normal()
                        ? std::countl_zero(magnitude) - std::countl_zero(format.min_normal())
                        : 0;
  const FloatBits normal = magnitude << shift;
  const FloatBits leading = normal % format.min_normal() >> (format.fraction_bits - leading_bits);
  return {static_cast<int>(normal >> format.fraction_bits) - shift,
          1 + (static_cast<double>(leading) + 0.5) / (1 << leading_bits)};
}

// `significand` is from 1 to 2.
FloatBits encode_estimate(FloatFormat format, int exponent, double significand) {
  const auto bits = static_cast<FloatBits>(std::lround(significand * (1 << kEstimateBits)))
                    << (format.fraction_bits - kEstimateBits);
  // The leading bit adds to the exponent field.
  return exponent > 0 ? (exponent - 1) * format.min_normal() + bits : bits >> (1 - exponent);
}

}  // namespace

FloatBits estimate_reciprocal(FloatFormat format, Rounding rounding, FloatFlags& flags, FloatBits a) {
  // Where the true reciprocal is zero, infinite, not a number or far too large, it is also the estimate.
  if (is_zero_or_not_finite(format, a) || format.magnitude(a) < format.min_normal() / 4)
    return SoftFloat(format, rounding, flags).divide(one_in(format), a);
  const auto [exponent, middle] = interval_around(format, a, kEstimateBits);
  return (a & format.sign()) | encode_estimate(format, 2 * bias_of(format) - 1 - exponent, 2 / middle);
}

FloatBits estimate_reciprocal_root(FloatFormat format, Rounding rounding, FloatFlags& flags, FloatBits a) {
  if (is_zero_or_not_finite(format, a) || format.is_negative(a)) {
    SoftFloat exact{format, rounding, flags};
    return exact.divide(one_in(format), exact.square_root(a));
  }
  const auto [exponent, middle] = interval_around(format, a, kEstimateBits - 1);
  return encode_estimate(format, (3 * bias_of(format) - 1 - exponent) / 2,
                         2 / std::sqrt(exponent % 2 == 0 ? 2 * middle : middle));
}

}  // namespace pmusim::riscv
