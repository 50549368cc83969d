#include "models/isa/soft_float.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace pmusim {
namespace {

// Operands are widened to this many bits: room for a carry above, and for exact cancellation below a product.
constexpr int kWorkingWidth = 126;

int width_of(Uint128 value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(value));
}

// Whatever is lost far below the rounding point matters only in being nonzero, which the lowest bit records.
Uint128 with_sticky(Uint128 value, bool lost) { return lost ? value | 1 : value; }

Uint128 shift_right_sticky(Uint128 value, int count) {
  if (count >= 128) return with_sticky(0, value != 0);
  return with_sticky(value >> count, value >> count << count != value);
}

struct Rounded {
  Uint128 magnitude;
  bool inexact;
};

// The integer that magnitude / 2^count rounds to.
Rounded round_off(Uint128 magnitude, int count, bool negative, Rounding rounding) {
  if (count <= 0) return {magnitude << -count, false};
  const Uint128 quarters = count == 1 ? magnitude << 1 : shift_right_sticky(magnitude, count - 2);
  const Uint128 whole = quarters >> 2;
  const auto rest = static_cast<unsigned>(quarters & 3);
  bool away = false;
  switch (rounding) {
    case Rounding::NearestEven: away = rest > 2 || (rest == 2 && (whole & 1) != 0); break;
    case Rounding::NearestAway: away = rest >= 2; break;
    case Rounding::Down: away = rest != 0 && negative; break;
    case Rounding::Up: away = rest != 0 && !negative; break;
    default: break;
  }
  return {away ? whole + 1 : whole, rest != 0};
}

// Orders numbers as integers do, with both zeros equal.
std::int64_t rank(FloatFormat format, FloatBits a) {
  const auto magnitude = static_cast<std::int64_t>(format.magnitude(a));
  return format.is_negative(a) ? -magnitude : magnitude;
}

}  // namespace

// A finite number: significand * 2^exponent.
struct SoftFloat::Real {
  bool negative;
  int exponent;
  Uint128 significand;

  [[nodiscard]] Real widened(int width) const {
    const int shift = width - width_of(significand);
    return {negative, exponent - shift, significand << shift};
  }
};

SoftFloat::Real SoftFloat::unpack(FloatFormat format, FloatBits a) {
  const auto biased = static_cast<int>(format.magnitude(a) >> format.fraction_bits);
  const FloatBits fraction = a & (format.min_normal() - 1);
  return {format.is_negative(a), format.min_exponent() + std::max(biased - 1, 0) - format.fraction_bits,
          biased == 0 ? fraction : fraction | format.min_normal()};
}

SoftFloat::Real SoftFloat::product(FloatBits a, FloatBits b) const {
  const Real x = unpack(format_, a);
  const Real y = unpack(format_, b);
  return {x.negative != y.negative, x.exponent + y.exponent, x.significand * y.significand};
}

FloatBits SoftFloat::with_sign(bool negative, FloatBits magnitude) const {
  return negative ? format_.sign() | magnitude : magnitude;
}

FloatBits SoftFloat::round(const Real& value) {
  if (value.significand == 0) return with_sign(value.negative, 0);
  const auto round_below = [&](int leading) {
    return round_off(value.significand, leading - format_.fraction_bits - value.exponent, value.negative,
                     rounding_);
  };
  const int leading = value.exponent + width_of(value.significand) - 1;
  const int exponent = std::max(leading, format_.min_exponent());
  const Rounded rounded = round_below(exponent);

  // The leading bit, and any carry out of it, add to the exponent field.
  const Uint128 encoded =
      (static_cast<Uint128>(exponent - format_.min_exponent()) << format_.fraction_bits) + rounded.magnitude;
  if (encoded >= format_.infinity()) return overflow(value.negative);
  if (rounded.inexact) flags_ |= kInexact;
  if (rounded.inexact && leading < exponent) {
    // A result is tiny if it would be below the normal range even with full precision.
    const int carry = static_cast<int>(round_below(leading).magnitude >> (format_.fraction_bits + 1));
    if (leading + carry < exponent) flags_ |= kUnderflow;
  }
  return with_sign(value.negative, static_cast<FloatBits>(encoded));
}

FloatBits SoftFloat::round_sum(Real a, Real b) {
  const bool opposed = a.negative != b.negative;
  if (a.significand == 0) std::swap(a, b);
  if (b.significand != 0) {
    a = a.widened(kWorkingWidth);
    b = b.widened(kWorkingWidth);
    if (std::pair{a.exponent, a.significand} < std::pair{b.exponent, b.significand}) std::swap(a, b);
    const Uint128 aligned = shift_right_sticky(b.significand, a.exponent - b.exponent);
    a.significand = opposed ? a.significand - aligned : a.significand + aligned;
  }
  if (a.significand == 0 && opposed) a.negative = rounding_ == Rounding::Down;
  return round(a);
}

FloatBits SoftFloat::overflow(bool negative) {
  flags_ |= kOverflow | kInexact;
  const bool inward =
      rounding_ == Rounding::TowardZero || rounding_ == (negative ? Rounding::Up : Rounding::Down);
  return with_sign(negative, inward ? format_.infinity() - 1 : format_.infinity());
}

FloatBits SoftFloat::invalid() {
  flags_ |= kInvalid;
  return format_.canonical_nan();
}

// Whether any operand is a NaN. A signalling one is invalid.
bool SoftFloat::meets_nan(FloatBits a, FloatBits b, FloatBits c) {
  if (!format_.is_nan(a) && !format_.is_nan(b) && !format_.is_nan(c)) return false;
  if (format_.is_signalling(a) || format_.is_signalling(b) || format_.is_signalling(c)) flags_ |= kInvalid;
  return true;
}

FloatBits SoftFloat::add(FloatBits a, FloatBits b) {
  if (meets_nan(a, b)) return format_.canonical_nan();
  if (format_.is_infinite(a)) return b == (a ^ format_.sign()) ? invalid() : a;
  if (format_.is_infinite(b)) return b;
  return round_sum(unpack(format_, a), unpack(format_, b));
}

FloatBits SoftFloat::multiply(FloatBits a, FloatBits b) {
  if (meets_nan(a, b)) return format_.canonical_nan();
  if (format_.is_infinite(a) || format_.is_infinite(b)) {
    if (format_.is_zero(a) || format_.is_zero(b)) return invalid();
    return with_sign(format_.is_negative(a ^ b), format_.infinity());
  }
  return round(product(a, b));
}

FloatBits SoftFloat::multiply_add(FloatBits a, FloatBits b, FloatBits c) {
  // Such a product needs no rounding. Infinity times zero is then invalid even beside a quiet NaN.
  if (format_.is_infinite(a) || format_.is_infinite(b)) return add(multiply(a, b), c);
  if (meets_nan(a, b, c)) return format_.canonical_nan();
  if (format_.is_infinite(c)) return c;
  return round_sum(product(a, b), unpack(format_, c));
}

FloatBits SoftFloat::divide(FloatBits a, FloatBits b) {
  if (meets_nan(a, b)) return format_.canonical_nan();
  const bool negative = format_.is_negative(a ^ b);
  if (format_.is_infinite(a))
    return format_.is_infinite(b) ? invalid() : with_sign(negative, format_.infinity());
  if (format_.is_infinite(b)) return with_sign(negative, 0);
  if (format_.is_zero(b)) {
    if (format_.is_zero(a)) return invalid();
    flags_ |= kDivideByZero;
    return with_sign(negative, format_.infinity());
  }
  const Real x = unpack(format_, a).widened(kWorkingWidth);
  const Real y = unpack(format_, b).widened(kWorkingWidth / 2);
  const Uint128 whole = x.significand / y.significand;
  return round(
      {negative, x.exponent - y.exponent, with_sticky(whole, whole * y.significand != x.significand)});
}

FloatBits SoftFloat::square_root(FloatBits a) {
  if (meets_nan(a)) return format_.canonical_nan();
  if (format_.is_zero(a) || a == format_.infinity()) return a;
  if (format_.is_negative(a)) return invalid();
  Real x = unpack(format_, a).widened(kWorkingWidth - 1);
  if (x.exponent % 2 != 0) x = x.widened(kWorkingWidth);
  std::uint64_t root = 0;
  for (int bit = kWorkingWidth / 2 - 1; bit >= 0; --bit) {
    const std::uint64_t trial = root | std::uint64_t{1} << bit;
    if (Uint128{trial} * trial <= x.significand) root = trial;
  }
  return round({false, x.exponent / 2, with_sticky(root, Uint128{root} * root != x.significand)});
}

FloatBits SoftFloat::round_to_integral(FloatBits a) {
  if (meets_nan(a)) return format_.canonical_nan();
  const Real x = unpack(format_, a);
  if (x.exponent >= 0) return a;  // it has no fraction, or is infinite
  const Rounded rounded = round_off(x.significand, -x.exponent, x.negative, rounding_);
  if (rounded.inexact) flags_ |= kInexact;
  return round({x.negative, 0, rounded.magnitude});
}

FloatBits SoftFloat::pick(FloatBits a, FloatBits b, bool lesser) {
  if (meets_nan(a, b)) {
    if (!format_.is_nan(a)) return a;
    return format_.is_nan(b) ? format_.canonical_nan() : b;
  }
  const bool below =
      format_.is_negative(a ^ b) ? format_.is_negative(a) : rank(format_, a) < rank(format_, b);
  return below == lesser ? a : b;
}

std::partial_ordering SoftFloat::compare_quietly(FloatBits a, FloatBits b) {
  if (meets_nan(a, b)) return std::partial_ordering::unordered;
  return rank(format_, a) <=> rank(format_, b);
}

std::partial_ordering SoftFloat::compare(FloatBits a, FloatBits b) {
  const std::partial_ordering order = compare_quietly(a, b);
  if (order == std::partial_ordering::unordered) flags_ |= kInvalid;
  return order;
}

std::uint64_t SoftFloat::classify(FloatBits a) const {
  if (format_.is_nan(a)) return format_.is_signalling(a) ? 1U << 8 : 1U << 9;
  // Zero, subnormal, normal and infinite spread outward from the middle of the low eight bits.
  int size = format_.magnitude(a) < format_.min_normal() ? 1 : 2;
  if (format_.is_zero(a)) size = 0;
  if (format_.is_infinite(a)) size = 3;
  return 1U << (format_.is_negative(a) ? 3 - size : 4 + size);
}

FloatBits SoftFloat::from_format(FloatFormat source, FloatBits a) {
  if (source.is_nan(a)) return source.is_signalling(a) ? invalid() : format_.canonical_nan();
  if (source.is_infinite(a)) return with_sign(source.is_negative(a), format_.infinity());
  return round(unpack(source, a));
}

FloatBits SoftFloat::from_integer(std::uint64_t value, bool is_signed) {
  const bool negative = is_signed && static_cast<std::int64_t>(value) < 0;
  return round({negative, 0, negative ? 0 - value : value});
}

std::uint64_t SoftFloat::to_integer(FloatBits a, std::int64_t lowest, std::uint64_t highest) {
  const Real x = unpack(format_, a);
  const bool negative = x.negative && !format_.is_nan(a);
  const std::uint64_t bound = negative ? static_cast<std::uint64_t>(lowest) : highest;
  if (format_.magnitude(a) < format_.infinity() && x.exponent < 64) {
    const Rounded rounded = round_off(x.significand, -x.exponent, negative, rounding_);
    if (rounded.magnitude <= (negative ? 0 - bound : bound)) {
      if (rounded.inexact) flags_ |= kInexact;
      return static_cast<std::uint64_t>(negative ? 0 - rounded.magnitude : rounded.magnitude);
    }
  }
  flags_ |= kInvalid;
  return bound;
}

}  // namespace pmusim
