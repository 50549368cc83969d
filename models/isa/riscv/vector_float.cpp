// Floating-point arithmetic, in single and double precision. Only active lanes raise flags.
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "models/isa/fast_float.h"
#include "models/isa/riscv/estimates.h"
#include "models/isa/riscv/vector_table.h"

namespace pmusim::riscv::rvv {
namespace {

struct FloatLane {
  FloatBits a, b, d, sign;
};

constexpr FloatFormat format_of(unsigned bits) {
  if (bits == 16) return kBinary16;
  return bits == 32 ? kBinary32 : kBinary64;
}

// A reduction passes its result on from lane to lane.
template <class T, bool Reduces, auto Operation>
[[gnu::flatten]] void in_precision(VectorLanes& lanes) {
  FloatFlags flags = lanes.flags;
  FastFloat<T> unit(lanes.rounding, flags);
  const auto widened = [&](FloatBits value, unsigned bits) {
    return sizeof(T) == 8 && bits == 32 ? unit.soft().from_format(kBinary32, value) : value;
  };
  if (Reduces) lanes.d[0] = lanes.b[0];
  for (unsigned i = 0; i < lanes.length; ++i) {
    if (lanes.active[i] == 0) continue;
    FloatBits& result = lanes.d[Reduces ? 0 : i];
    result =
        static_cast<FloatBits>(Operation(unit, FloatLane{widened(lanes.a[i], lanes.a_bits),
                                                         Reduces ? result : widened(lanes.b[i], lanes.b_bits),
                                                         result, FastFloat<T>::kFormat.sign()}));
  }
  lanes.flags = flags;
}

template <auto Operation, bool Reduces = false>
void real(VectorLanes& lanes) {
  (std::max(lanes.a_bits, lanes.d_bits) == 64 ? in_precision<double, Reduces, Operation>
                                              : in_precision<float, Reduces, Operation>)(lanes);
}

template <auto Conversion>
void convert(VectorLanes& lanes) {
  for (unsigned i = 0; i < lanes.length; ++i)
    if (lanes.active[i] != 0) lanes.d[i] = Conversion(lanes, lanes.a[i]);
}

template <bool IsSigned, bool Truncates>
std::uint64_t to_integer(VectorLanes& lanes, FloatBits value) {
  const std::uint64_t highest = ~std::uint64_t{0} >> (64 - lanes.d_bits + (IsSigned ? 1 : 0));
  return SoftFloat(format_of(lanes.a_bits), Truncates ? Rounding::TowardZero : lanes.rounding, lanes.flags)
      .to_integer(value, IsSigned ? static_cast<std::int64_t>(~highest) : 0, highest);
}

template <class Integer>
FloatBits from_integer(VectorLanes& lanes, std::uint64_t value) {
  const auto integer = static_cast<Integer>(value);
  return lanes.d_bits == 32 ? FastFloat<float>(lanes.rounding, lanes.flags).from_integer(integer)
                            : FastFloat<double>(lanes.rounding, lanes.flags).from_integer(integer);
}

FloatBits change_format(VectorLanes& lanes, FloatBits value) {
  return SoftFloat(format_of(lanes.d_bits), lanes.rounding, lanes.flags)
      .from_format(format_of(lanes.a_bits), value);
}

FloatBits narrow_to_odd(VectorLanes& lanes, FloatBits value) {
  FloatFlags flags = 0;
  const FloatBits truncated = SoftFloat(kBinary32, Rounding::TowardZero, flags).from_format(kBinary64, value);
  lanes.flags |= flags;
  return truncated | (flags & kInexact);
}

template <auto Estimate>
FloatBits estimate(VectorLanes& lanes, FloatBits value) {
  return Estimate(format_of(lanes.a_bits), lanes.rounding, lanes.flags, value);
}

// clang-format off
constexpr auto kFloatAdd = [](auto& unit, FloatLane x) { return unit.add(x.a, x.b); };
constexpr auto kFloatSubtract = [](auto& unit, FloatLane x) { return unit.add(x.a, x.b ^ x.sign); };
constexpr auto kFloatMultiply = [](auto& unit, FloatLane x) { return unit.multiply(x.a, x.b); };
constexpr auto kFloatMin = [](auto& unit, FloatLane x) { return unit.soft().minimum(x.a, x.b); };
constexpr auto kFloatMax = [](auto& unit, FloatLane x) { return unit.soft().maximum(x.a, x.b); };

// The result's old value is the addend, or else a factor.
template <bool Accumulates, bool NegatesProduct, bool NegatesAddend>
constexpr auto kFused = [](auto& unit, FloatLane x) {
  return unit.multiply_add(x.b ^ (NegatesProduct ? x.sign : 0), Accumulates ? x.a : x.d,
                           (Accumulates ? x.d : x.a) ^ (NegatesAddend ? x.sign : 0));
};

using enum OpClass;
constexpr unsigned kBoth = kFvv | kFvf, kFromSigned = kIntegerA | kSignedA;
constexpr Shape kToWide{kWide, kGroup, kNone}, kFromWide{kGroup, kWide, kNone};

constexpr auto kFloatRows = std::to_array<Row>({
    {"vfadd",      0x00, kBoth, kSame, 0, FpAdd, real<kFloatAdd>},
    {"vfredusum",  0x01, kFvv, kReduces, 0, FpAdd, real<kFloatAdd, true>},
    {"vfsub",      0x02, kBoth, kSame, 0, FpAdd, real<kFloatSubtract>},
    {"vfredosum",  0x03, kFvv, kReduces, kInOrder, FpAdd, real<kFloatAdd, true>},
    {"vfmin",      0x04, kBoth, kSame, 0, FpConvert, real<kFloatMin>},
    {"vfredmin",   0x05, kFvv, kReduces, 0, FpConvert, real<kFloatMin, true>},
    {"vfmax",      0x06, kBoth, kSame, 0, FpConvert, real<kFloatMax>},
    {"vfredmax",   0x07, kFvv, kReduces, 0, FpConvert, real<kFloatMax, true>},
    {"vfsgnj",     0x08, kBoth, kSame, 0, FpMove, real<[](auto&, FloatLane x) { return (x.a & ~x.sign) | (x.b & x.sign); }>},
    {"vfsgnjn",    0x09, kBoth, kSame, 0, FpMove, real<[](auto&, FloatLane x) { return (x.a & ~x.sign) | (~x.b & x.sign); }>},
    {"vfsgnjx",    0x0a, kBoth, kSame, 0, FpMove, real<[](auto&, FloatLane x) { return x.a ^ (x.b & x.sign); }>},
    {"vfsqrt.v",   0x13, kFvv, kUnary, 0, FpSqrt, real<[](auto& unit, FloatLane x) { return unit.square_root(x.a); }>, 0},
    {"vfrsqrt7.v", 0x13, kFvv, kUnary, 0, FpConvert, convert<estimate<estimate_reciprocal_root>>, 4},
    {"vfrec7.v",   0x13, kFvv, kUnary, 0, FpConvert, convert<estimate<estimate_reciprocal>>, 5},
    {"vfclass.v",  0x13, kFvv, kUnary, 0, FpMove, real<[](auto& unit, FloatLane x) { return unit.soft().classify(x.a); }>, 16},
    {"vmfeq",      0x18, kBoth, kCompares, 0, FpConvert, real<[](auto& unit, FloatLane x) { return std::is_eq(unit.soft().compare_quietly(x.a, x.b)); }>},
    {"vmfle",      0x19, kBoth, kCompares, 0, FpConvert, real<[](auto& unit, FloatLane x) { return std::is_lteq(unit.soft().compare(x.a, x.b)); }>},
    {"vmflt",      0x1b, kBoth, kCompares, 0, FpConvert, real<[](auto& unit, FloatLane x) { return std::is_lt(unit.soft().compare(x.a, x.b)); }>},
    {"vmfne",      0x1c, kBoth, kCompares, 0, FpConvert, real<[](auto& unit, FloatLane x) { return !std::is_eq(unit.soft().compare_quietly(x.a, x.b)); }>},
    {"vmfgt",      0x1d, kFvf, kCompares, 0, FpConvert, real<[](auto& unit, FloatLane x) { return std::is_gt(unit.soft().compare(x.a, x.b)); }>},
    {"vmfge",      0x1f, kFvf, kCompares, 0, FpConvert, real<[](auto& unit, FloatLane x) { return std::is_gteq(unit.soft().compare(x.a, x.b)); }>},
    {"vfdiv",      0x20, kBoth, kSame, 0, FpDiv, real<[](auto& unit, FloatLane x) { return unit.divide(x.a, x.b); }>},
    {"vfrdiv",     0x21, kFvf, kSame, 0, FpDiv, real<[](auto& unit, FloatLane x) { return unit.divide(x.b, x.a); }>},
    {"vfmul",      0x24, kBoth, kSame, 0, FpMul, real<kFloatMultiply>},
    {"vfrsub",     0x27, kFvf, kSame, 0, FpAdd, real<[](auto& unit, FloatLane x) { return unit.add(x.b, x.a ^ x.sign); }>},
    {"vfmadd",     0x28, kBoth, kSame, kReadsResult, FpFma, real<kFused<false, false, false>>},
    {"vfnmadd",    0x29, kBoth, kSame, kReadsResult, FpFma, real<kFused<false, true, true>>},
    {"vfmsub",     0x2a, kBoth, kSame, kReadsResult, FpFma, real<kFused<false, false, true>>},
    {"vfnmsub",    0x2b, kBoth, kSame, kReadsResult, FpFma, real<kFused<false, true, false>>},
    {"vfmacc",     0x2c, kBoth, kSame, kReadsResult, FpFma, real<kFused<true, false, false>>},
    {"vfnmacc",    0x2d, kBoth, kSame, kReadsResult, FpFma, real<kFused<true, true, true>>},
    {"vfmsac",     0x2e, kBoth, kSame, kReadsResult, FpFma, real<kFused<true, false, true>>},
    {"vfnmsac",    0x2f, kBoth, kSame, kReadsResult, FpFma, real<kFused<true, true, false>>},
    {"vfwadd",     0x30, kBoth, kWidens, 0, FpAdd, real<kFloatAdd>},
    {"vfwredusum", 0x31, kFvv, kReducesWide, 0, FpAdd, real<kFloatAdd, true>},
    {"vfwsub",     0x32, kBoth, kWidens, 0, FpAdd, real<kFloatSubtract>},
    {"vfwredosum", 0x33, kFvv, kReducesWide, kInOrder, FpAdd, real<kFloatAdd, true>},
    {"vfwadd",     0x34, kBoth, kOntoWide, 0, FpAdd, real<kFloatAdd>},
    {"vfwsub",     0x36, kBoth, kOntoWide, 0, FpAdd, real<kFloatSubtract>},
    {"vfwmul",     0x38, kBoth, kWidens, 0, FpMul, real<kFloatMultiply>},
    {"vfwmacc",    0x3c, kBoth, kWidens, kReadsResult, FpFma, real<kFused<true, false, false>>},
    {"vfwnmacc",   0x3d, kBoth, kWidens, kReadsResult, FpFma, real<kFused<true, true, true>>},
    {"vfwmsac",    0x3e, kBoth, kWidens, kReadsResult, FpFma, real<kFused<true, false, true>>},
    {"vfwnmsac",   0x3f, kBoth, kWidens, kReadsResult, FpFma, real<kFused<true, true, false>>},

    {"vfcvt.xu.f.v",      0x12, kFvv, kUnary, kIntegerResult, FpConvert, convert<to_integer<false, false>>, 0},
    {"vfcvt.x.f.v",       0x12, kFvv, kUnary, kIntegerResult, FpConvert, convert<to_integer<true, false>>, 1},
    {"vfcvt.f.xu.v",      0x12, kFvv, kUnary, kIntegerA, FpConvert, convert<from_integer<std::uint64_t>>, 2},
    {"vfcvt.f.x.v",       0x12, kFvv, kUnary, kFromSigned, FpConvert, convert<from_integer<std::int64_t>>, 3},
    {"vfcvt.rtz.xu.f.v",  0x12, kFvv, kUnary, kIntegerResult, FpConvert, convert<to_integer<false, true>>, 6},
    {"vfcvt.rtz.x.f.v",   0x12, kFvv, kUnary, kIntegerResult, FpConvert, convert<to_integer<true, true>>, 7},
    {"vfwcvt.xu.f.v",     0x12, kFvv, kToWide, kIntegerResult, FpConvert, convert<to_integer<false, false>>, 8},
    {"vfwcvt.x.f.v",      0x12, kFvv, kToWide, kIntegerResult, FpConvert, convert<to_integer<true, false>>, 9},
    {"vfwcvt.f.xu.v",     0x12, kFvv, kToWide, kIntegerA, FpConvert, convert<from_integer<std::uint64_t>>, 10},
    {"vfwcvt.f.x.v",      0x12, kFvv, kToWide, kFromSigned, FpConvert, convert<from_integer<std::int64_t>>, 11},
    {"vfwcvt.f.f.v",      0x12, kFvv, kToWide, kTakesHalves, FpConvert, convert<change_format>, 12},
    {"vfwcvt.rtz.xu.f.v", 0x12, kFvv, kToWide, kIntegerResult, FpConvert, convert<to_integer<false, true>>, 14},
    {"vfwcvt.rtz.x.f.v",  0x12, kFvv, kToWide, kIntegerResult, FpConvert, convert<to_integer<true, true>>, 15},
    {"vfncvt.xu.f.w",     0x12, kFvv, kFromWide, kIntegerResult, FpConvert, convert<to_integer<false, false>>, 16},
    {"vfncvt.x.f.w",      0x12, kFvv, kFromWide, kIntegerResult, FpConvert, convert<to_integer<true, false>>, 17},
    {"vfncvt.f.xu.w",     0x12, kFvv, kFromWide, kIntegerA, FpConvert, convert<from_integer<std::uint64_t>>, 18},
    {"vfncvt.f.x.w",      0x12, kFvv, kFromWide, kFromSigned, FpConvert, convert<from_integer<std::int64_t>>, 19},
    {"vfncvt.f.f.w",      0x12, kFvv, kFromWide, kTakesHalves, FpConvert, convert<change_format>, 20},
    {"vfncvt.rod.f.f.w",  0x12, kFvv, kFromWide, 0, FpConvert, convert<narrow_to_odd>, 21},
    {"vfncvt.rtz.xu.f.w", 0x12, kFvv, kFromWide, kIntegerResult, FpConvert, convert<to_integer<false, true>>, 22},
    {"vfncvt.rtz.x.f.w",  0x12, kFvv, kFromWide, kIntegerResult, FpConvert, convert<to_integer<true, true>>, 23},
});
// clang-format on

}  // namespace

std::span<const Row> float_rows() { return kFloatRows; }

}  // namespace pmusim::riscv::rvv
