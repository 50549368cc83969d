// Integer and fixed-point arithmetic. A result may have any bits above its width.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "models/isa/riscv/integer.h"
#include "models/isa/riscv/vector_table.h"

namespace pmusim::riscv::rvv {
namespace {

using Value = std::uint64_t;
using Wide = __int128;

struct Lane {
  Value a, b, d, carry;
  unsigned bits;  // of `a`

  [[nodiscard]] std::int64_t signed_a() const { return static_cast<std::int64_t>(a); }
  [[nodiscard]] std::int64_t signed_b() const { return static_cast<std::int64_t>(b); }
  [[nodiscard]] unsigned shift() const { return static_cast<unsigned>(b) & (bits - 1); }
};

template <auto Operation>
void each(VectorLanes& lanes) {
  const unsigned length = lanes.length;
  const unsigned bits = lanes.a_bits;
  for (unsigned i = 0; i < length; ++i) {
    const auto result =
        static_cast<Value>(Operation(Lane{lanes.a[i], lanes.b[i], lanes.d[i], lanes.carry[i], bits}));
    lanes.d[i] = lanes.active[i] != 0 ? result : lanes.d[i];
  }
}

template <auto Operation>
void reduce(VectorLanes& lanes) {
  Value sum = lanes.b[0];
  for (unsigned i = 0; i < lanes.length; ++i)
    if (lanes.active[i] != 0) sum = Operation(Lane{lanes.a[i], sum});
  lanes.d[0] = sum;
}

// The exact result, which is to be shifted right with rounding.
struct Scaled {
  Wide value;
  unsigned shift = 0;
};

Wide rounded(const Scaled& exact, std::uint32_t mode) {
  if (exact.shift == 0) return exact.value;
  const Wide kept = exact.value >> exact.shift;
  const Wide half = Wide{1} << (exact.shift - 1);
  const Wide lost = exact.value & (2 * half - 1);
  const bool is_odd = (kept & 1) != 0;
  const std::array goes_up{lost >= half, lost > half || (lost == half && is_odd), false,
                           lost != 0 && !is_odd};
  return kept + (goes_up[mode] ? 1 : 0);
}

template <bool IsSigned, bool Saturates, auto Operation>
void fixed(VectorLanes& lanes) {
  const Wide highest = (Wide{1} << (lanes.d_bits - (IsSigned ? 1 : 0))) - 1;
  const auto widen = [](Value value) {
    return IsSigned ? Wide{static_cast<std::int64_t>(value)} : Wide{value};
  };
  for (unsigned i = 0; i < lanes.length; ++i) {
    if (lanes.active[i] == 0) continue;
    const Wide result =
        rounded(Operation(widen(lanes.a[i]), widen(lanes.b[i]), lanes.a_bits), lanes.fixed_point >> 1);
    const Wide kept = Saturates ? std::clamp(result, IsSigned ? -highest - 1 : 0, highest) : result;
    lanes.fixed_point |= kept != result ? 1 : 0;
    lanes.d[i] = static_cast<Value>(kept);
  }
}

Value rotate_right(Value value, Value count, unsigned bits) {
  return value >> (count & (bits - 1)) | value << ((0 - count) & (bits - 1));
}

Value reverse_bits_in_bytes(Value value) {
  const auto swap = [&](Value low, int distance) {
    value = (value & low) << distance | (value >> distance & low);
  };
  swap(0x5555'5555'5555'5555, 1);
  swap(0x3333'3333'3333'3333, 2);
  swap(0x0f0f'0f0f'0f0f'0f0f, 4);
  return value;
}

Value reverse_bytes(Value value, unsigned bits) { return __builtin_bswap64(value) >> (64 - bits); }

// clang-format off
constexpr auto kAdd = [](Lane x) { return x.a + x.b; };
constexpr auto kSubtract = [](Lane x) { return x.a - x.b; };
constexpr auto kMultiply = [](Lane x) { return x.a * x.b; };
constexpr auto kAccumulate = [](Lane x) { return x.d + x.a * x.b; };
constexpr auto kAnd = [](Lane x) { return x.a & x.b; };
constexpr auto kOr = [](Lane x) { return x.a | x.b; };
constexpr auto kXor = [](Lane x) { return x.a ^ x.b; };
constexpr auto kCopy = [](Lane x) { return x.a; };
constexpr auto kMinUnsigned = [](Lane x) { return std::min(x.a, x.b); };
constexpr auto kMaxUnsigned = [](Lane x) { return std::max(x.a, x.b); };
constexpr auto kMin = [](Lane x) { return x.signed_a() < x.signed_b() ? x.a : x.b; };
constexpr auto kMax = [](Lane x) { return x.signed_a() < x.signed_b() ? x.b : x.a; };
constexpr auto kShiftLogical = [](Lane x) { return x.a >> x.shift(); };
constexpr auto kShiftSigned = [](Lane x) { return x.signed_a() >> x.shift(); };
constexpr auto kRotateRight = [](Lane x) { return rotate_right(x.a, x.b, x.bits); };
constexpr auto kMerge = [](Lane x) { return x.carry != 0 ? x.b : x.a; };
constexpr auto kMove = [](Lane x) { return x.b; };
constexpr auto kSum = [](Wide a, Wide b, unsigned) { return Scaled{a + b}; };
constexpr auto kDifference = [](Wide a, Wide b, unsigned) { return Scaled{a - b}; };
constexpr auto kHalfSum = [](Wide a, Wide b, unsigned) { return Scaled{a + b, 1}; };
constexpr auto kHalfDifference = [](Wide a, Wide b, unsigned) { return Scaled{a - b, 1}; };
constexpr auto kFraction = [](Wide a, Wide b, unsigned bits) { return Scaled{a * b, bits - 1}; };
constexpr auto kScale = [](Wide a, Wide b, unsigned bits) { return Scaled{a, static_cast<unsigned>(b) & (bits - 1)}; };

constexpr unsigned kIvxi = kIvx | kIvi, kIvvx = kIvv | kIvx, kIall = kIvvx | kIvi, kMvvx = kMvv | kMvx;
constexpr OpClass kAlu = OpClass::VectorAlu, kMul = OpClass::FpMul, kDiv = OpClass::Div;
constexpr Shape kMasks{kMask, kMask, kMask};
constexpr Shape extends(int times) { return {kGroup, {Operand::Layout::Group, -times}, kNone}; }

constexpr auto kRows = std::to_array<Row>({
    {"vadd",       0x00, kIall, kSame, 0, kAlu, each<kAdd>},
    {"vsub",       0x02, kIvvx, kSame, 0, kAlu, each<kSubtract>},
    {"vrsub",      0x03, kIvxi, kSame, 0, kAlu, each<[](Lane x) { return x.b - x.a; }>},
    {"vminu",      0x04, kIvvx, kSame, 0, kAlu, each<kMinUnsigned>},
    {"vmin",       0x05, kIvvx, kSame, kSigned, kAlu, each<kMin>},
    {"vmaxu",      0x06, kIvvx, kSame, 0, kAlu, each<kMaxUnsigned>},
    {"vmax",       0x07, kIvvx, kSame, kSigned, kAlu, each<kMax>},
    {"vand",       0x09, kIall, kSame, 0, kAlu, each<kAnd>},
    {"vor",        0x0a, kIall, kSame, 0, kAlu, each<kOr>},
    {"vxor",       0x0b, kIall, kSame, 0, kAlu, each<kXor>},
    {"vadc",       0x10, kIall, kSame, kUsesCarry | kOnlyMasked, kAlu, each<[](Lane x) { return x.a + x.b + x.carry; }>},
    {"vmadc",      0x11, kIall, kCompares, kUsesCarry, kAlu, each<[](Lane x) { return ((Wide{x.a} + x.b + x.carry) >> x.bits); }>},
    {"vsbc",       0x12, kIvvx, kSame, kUsesCarry | kOnlyMasked, kAlu, each<[](Lane x) { return x.a - x.b - x.carry; }>},
    {"vmsbc",      0x13, kIvvx, kCompares, kUsesCarry, kAlu, each<[](Lane x) { return Wide{x.a} < Wide{x.b} + x.carry; }>},
    {"vmerge",     0x17, kIall, kSame, kUsesCarry | kOnlyMasked, kAlu, each<kMerge>},
    {"vfmerge",    0x17, kFvf, kSame, kUsesCarry | kOnlyMasked, kAlu, each<kMerge>},
    {"vmv",        0x17, kIall, {kGroup, kNone, kGroup}, kOnlyUnmasked, kAlu, each<kMove>},
    {"vfmv",       0x17, kFvf, {kGroup, kNone, kGroup}, kOnlyUnmasked, kAlu, each<kMove>},
    {"vmseq",      0x18, kIall, kCompares, 0, kAlu, each<[](Lane x) { return x.a == x.b; }>},
    {"vmsne",      0x19, kIall, kCompares, 0, kAlu, each<[](Lane x) { return x.a != x.b; }>},
    {"vmsltu",     0x1a, kIvvx, kCompares, 0, kAlu, each<[](Lane x) { return x.a < x.b; }>},
    {"vmslt",      0x1b, kIvvx, kCompares, kSigned, kAlu, each<[](Lane x) { return x.signed_a() < x.signed_b(); }>},
    {"vmsleu",     0x1c, kIall, kCompares, 0, kAlu, each<[](Lane x) { return x.a <= x.b; }>},
    {"vmsle",      0x1d, kIall, kCompares, kSigned, kAlu, each<[](Lane x) { return x.signed_a() <= x.signed_b(); }>},
    {"vmsgtu",     0x1e, kIvxi, kCompares, 0, kAlu, each<[](Lane x) { return (x.a > x.b); }>},
    {"vmsgt",      0x1f, kIvxi, kCompares, kSigned, kAlu, each<[](Lane x) { return (x.signed_a() > x.signed_b()); }>},
    {"vsaddu",     0x20, kIall, kSame, 0, kAlu, fixed<false, true, kSum>},
    {"vsadd",      0x21, kIall, kSame, kSigned, kAlu, fixed<true, true, kSum>},
    {"vssubu",     0x22, kIvvx, kSame, 0, kAlu, fixed<false, true, kDifference>},
    {"vssub",      0x23, kIvvx, kSame, kSigned, kAlu, fixed<true, true, kDifference>},
    {"vsll",       0x25, kIall, kSame, kCounts, kAlu, each<[](Lane x) { return x.a << x.shift(); }>},
    {"vsmul",      0x27, kIvvx, kSame, kSigned, kMul, fixed<true, true, kFraction>},
    {"vsrl",       0x28, kIall, kSame, kCounts, kAlu, each<kShiftLogical>},
    {"vsra",       0x29, kIall, kSame, kCounts | kSignedA, kAlu, each<kShiftSigned>},
    {"vssrl",      0x2a, kIall, kSame, kCounts, kAlu, fixed<false, false, kScale>},
    {"vssra",      0x2b, kIall, kSame, kCounts | kSignedA, kAlu, fixed<true, false, kScale>},
    {"vnsrl",      0x2c, kIall, kNarrows, kCounts, kAlu, each<kShiftLogical>},
    {"vnsra",      0x2d, kIall, kNarrows, kCounts | kSignedA, kAlu, each<kShiftSigned>},
    {"vnclipu",    0x2e, kIall, kNarrows, kCounts, kAlu, fixed<false, true, kScale>},
    {"vnclip",     0x2f, kIall, kNarrows, kCounts | kSignedA, kAlu, fixed<true, true, kScale>},
    {"vwredsumu",  0x30, kIvv, kReducesWide, 0, kAlu, reduce<kAdd>},
    {"vwredsum",   0x31, kIvv, kReducesWide, kSigned, kAlu, reduce<kAdd>},

    {"vredsum",    0x00, kMvv, kReduces, 0, kAlu, reduce<kAdd>},
    {"vredand",    0x01, kMvv, kReduces, 0, kAlu, reduce<kAnd>},
    {"vredor",     0x02, kMvv, kReduces, 0, kAlu, reduce<kOr>},
    {"vredxor",    0x03, kMvv, kReduces, 0, kAlu, reduce<kXor>},
    {"vredminu",   0x04, kMvv, kReduces, 0, kAlu, reduce<kMinUnsigned>},
    {"vredmin",    0x05, kMvv, kReduces, kSigned, kAlu, reduce<kMin>},
    {"vredmaxu",   0x06, kMvv, kReduces, 0, kAlu, reduce<kMaxUnsigned>},
    {"vredmax",    0x07, kMvv, kReduces, kSigned, kAlu, reduce<kMax>},
    {"vaaddu",     0x08, kMvvx, kSame, 0, kAlu, fixed<false, false, kHalfSum>},
    {"vaadd",      0x09, kMvvx, kSame, kSigned, kAlu, fixed<true, false, kHalfSum>},
    {"vasubu",     0x0a, kMvvx, kSame, 0, kAlu, fixed<false, false, kHalfDifference>},
    {"vasub",      0x0b, kMvvx, kSame, kSigned, kAlu, fixed<true, false, kHalfDifference>},
    {"vzext.vf8",  0x12, kMvv, extends(3), 0, kAlu, each<kCopy>, 2},
    {"vsext.vf8",  0x12, kMvv, extends(3), kSigned, kAlu, each<kCopy>, 3},
    {"vzext.vf4",  0x12, kMvv, extends(2), 0, kAlu, each<kCopy>, 4},
    {"vsext.vf4",  0x12, kMvv, extends(2), kSigned, kAlu, each<kCopy>, 5},
    {"vzext.vf2",  0x12, kMvv, extends(1), 0, kAlu, each<kCopy>, 6},
    {"vsext.vf2",  0x12, kMvv, extends(1), kSigned, kAlu, each<kCopy>, 7},
    {"vmandn.mm",  0x18, kMvv, kMasks, kOnlyUnmasked, kAlu, each<[](Lane x) { return x.a & ~x.b; }>},
    {"vmand.mm",   0x19, kMvv, kMasks, kOnlyUnmasked, kAlu, each<kAnd>},
    {"vmor.mm",    0x1a, kMvv, kMasks, kOnlyUnmasked, kAlu, each<kOr>},
    {"vmxor.mm",   0x1b, kMvv, kMasks, kOnlyUnmasked, kAlu, each<kXor>},
    {"vmorn.mm",   0x1c, kMvv, kMasks, kOnlyUnmasked, kAlu, each<[](Lane x) { return x.a | ~x.b; }>},
    {"vmnand.mm",  0x1d, kMvv, kMasks, kOnlyUnmasked, kAlu, each<[](Lane x) { return ~(x.a & x.b); }>},
    {"vmnor.mm",   0x1e, kMvv, kMasks, kOnlyUnmasked, kAlu, each<[](Lane x) { return ~(x.a | x.b); }>},
    {"vmxnor.mm",  0x1f, kMvv, kMasks, kOnlyUnmasked, kAlu, each<[](Lane x) { return ~(x.a ^ x.b); }>},
    {"vdivu",      0x20, kMvvx, kSame, 0, kDiv, each<[](Lane x) { return quotient<Value>(x.a, x.b); }>},
    {"vdiv",       0x21, kMvvx, kSame, kSigned, kDiv, each<[](Lane x) { return quotient<std::int64_t>(x.a, x.b); }>},
    {"vremu",      0x22, kMvvx, kSame, 0, kDiv, each<[](Lane x) { return remainder<Value>(x.a, x.b); }>},
    {"vrem",       0x23, kMvvx, kSame, kSigned, kDiv, each<[](Lane x) { return remainder<std::int64_t>(x.a, x.b); }>},
    {"vmulhu",     0x24, kMvvx, kSame, 0, kMul, each<[](Lane x) { return (Uint128{x.a} * x.b >> x.bits); }>},
    {"vmul",       0x25, kMvvx, kSame, 0, kMul, each<kMultiply>},
    {"vmulhsu",    0x26, kMvvx, kSame, kSignedA, kMul, each<[](Lane x) { return (Wide{x.signed_a()} * x.b >> x.bits); }>},
    {"vmulh",      0x27, kMvvx, kSame, kSigned, kMul, each<[](Lane x) { return (Wide{x.signed_a()} * x.signed_b() >> x.bits); }>},
    {"vmadd",      0x29, kMvvx, kSame, kReadsResult, kMul, each<[](Lane x) { return x.a + x.b * x.d; }>},
    {"vnmsub",     0x2b, kMvvx, kSame, kReadsResult, kMul, each<[](Lane x) { return x.a - x.b * x.d; }>},
    {"vmacc",      0x2d, kMvvx, kSame, kReadsResult, kMul, each<kAccumulate>},
    {"vnmsac",     0x2f, kMvvx, kSame, kReadsResult, kMul, each<[](Lane x) { return x.d - x.a * x.b; }>},
    {"vwaddu",     0x30, kMvvx, kWidens, 0, kAlu, each<kAdd>},
    {"vwadd",      0x31, kMvvx, kWidens, kSigned, kAlu, each<kAdd>},
    {"vwsubu",     0x32, kMvvx, kWidens, 0, kAlu, each<kSubtract>},
    {"vwsub",      0x33, kMvvx, kWidens, kSigned, kAlu, each<kSubtract>},
    {"vwaddu",     0x34, kMvvx, kOntoWide, 0, kAlu, each<kAdd>},
    {"vwadd",      0x35, kMvvx, kOntoWide, kSigned, kAlu, each<kAdd>},
    {"vwsubu",     0x36, kMvvx, kOntoWide, 0, kAlu, each<kSubtract>},
    {"vwsub",      0x37, kMvvx, kOntoWide, kSigned, kAlu, each<kSubtract>},
    {"vwmulu",     0x38, kMvvx, kWidens, 0, kMul, each<kMultiply>},
    {"vwmulsu",    0x3a, kMvvx, kWidens, kSignedA, kMul, each<kMultiply>},
    {"vwmul",      0x3b, kMvvx, kWidens, kSigned, kMul, each<kMultiply>},
    {"vwmaccu",    0x3c, kMvvx, kWidens, kReadsResult, kMul, each<kAccumulate>},
    {"vwmacc",     0x3d, kMvvx, kWidens, kReadsResult | kSigned, kMul, each<kAccumulate>},
    {"vwmaccus",   0x3e, kMvx, kWidens, kReadsResult | kSignedA, kMul, each<kAccumulate>},
    {"vwmaccsu",   0x3f, kMvvx, kWidens, kReadsResult | kSignedB, kMul, each<kAccumulate>},

    // Zvbb
    {"vandn",      0x01, kIvvx, kSame, 0, kAlu, each<[](Lane x) { return x.a & ~x.b; }>},
    {"vror",       0x14, kIall, kSame, kCounts, kAlu, each<kRotateRight>},
    {"vror",       0x15, kIvi, kSame, kCounts | kCountsFrom32, kAlu, each<kRotateRight>},
    {"vrol",       0x15, kIvvx, kSame, kCounts, kAlu, each<[](Lane x) { return rotate_right(x.a, 0 - x.b, x.bits); }>},
    {"vwsll",      0x35, kIall, kWidens, kCounts, kAlu, each<[](Lane x) { return x.a << (x.b & (2 * x.bits - 1)); }>},
    {"vbrev8.v",   0x12, kMvv, kUnary, 0, kAlu, each<[](Lane x) { return reverse_bits_in_bytes(x.a); }>, 8},
    {"vrev8.v",    0x12, kMvv, kUnary, 0, kAlu, each<[](Lane x) { return reverse_bytes(x.a, x.bits); }>, 9},
    {"vbrev.v",    0x12, kMvv, kUnary, 0, kAlu, each<[](Lane x) { return reverse_bytes(reverse_bits_in_bytes(x.a), x.bits); }>, 10},
    {"vclz.v",     0x12, kMvv, kUnary, 0, kAlu, each<[](Lane x) { return x.bits - std::bit_width(x.a); }>, 12},
    {"vctz.v",     0x12, kMvv, kUnary, 0, kAlu, each<[](Lane x) { return std::min<unsigned>(std::countr_zero(x.a), x.bits); }>, 13},
    {"vcpop.v",    0x12, kMvv, kUnary, 0, kAlu, each<[](Lane x) { return std::popcount(x.a); }>, 14},
});
// clang-format on

}  // namespace

std::span<const Row> integer_rows() { return kRows; }

}  // namespace pmusim::riscv::rvv
