// Zfa's edges, from the specification, since qemu 7.2 lacks it.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "models/isa/riscv/floating_point.h"
#include "tests/isa/bench.h"
#include "tests/isa/operands.h"

namespace pmusim::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kQuiet = std::numeric_limits<double>::quiet_NaN();
constexpr double kSignalling = std::numeric_limits<double>::signaling_NaN();

using Ending = std::pair<std::uint64_t, int>;  // the result and the flags

std::uint64_t in_register(double value) { return std::bit_cast<std::uint64_t>(value); }
std::uint64_t in_register(float value) { return std::bit_cast<std::uint32_t>(value) | kNanBox; }
Ending ending(auto value, int flags = 0) { return {in_register(value), flags}; }

struct Zfa : Bench {
  Ending apply(Op op, auto a, decltype(a) b = 0, Rounding rounding = Rounding::NearestEven,
               unsigned rs1 = 1) {
    const BitPattern& pattern = encoding_of(op)->pattern;
    const std::uint32_t operands = 2 << 20 | rs1 << 15 | std::uint32_t{raw(rounding)} << 12 | 3 << 7;
    const Instruction instruction = decode(kCode, pattern.match | (operands & ~pattern.mask));
    hart.registers[kFirstFloat + 1] = in_register(a);
    hart.registers[kFirstFloat + 2] = in_register(b);
    hart.fcsr = 0;
    EXPECT_EQ(run(instruction), Outcome::Next);
    return {hart.registers[instruction.rd], hart.fcsr};
  }
};

TEST_F(Zfa, LoadsConstantsInBothFormats) {
  const auto row = [&](Op op, unsigned number) { return apply(op, 0.0, 0.0, {}, number); };
  EXPECT_EQ(row(Op::FliS, 0), ending(-1.0F));
  EXPECT_EQ(row(Op::FliS, 1), ending(0x1p-126F));
  EXPECT_EQ(row(Op::FliD, 1), ending(0x1p-1022));
  EXPECT_EQ(row(Op::FliD, 11), ending(0.4375));
  EXPECT_EQ(row(Op::FliD, 30), ending(kInfinity));
  EXPECT_EQ(row(Op::FliD, 31), Ending(0x7ff8'0000'0000'0000, 0));
  EXPECT_EQ(row(Op::FliS, 31), Ending(0xffff'ffff'7fc0'0000, 0));
}

TEST_F(Zfa, MinimumAndMaximumPreferANan) {
  EXPECT_EQ(apply(Op::FminmD, 1.0, -kQuiet), ending(kQuiet));
  EXPECT_EQ(apply(Op::FmaxmD, kSignalling, 1.0), ending(kQuiet, kInvalid));
  EXPECT_EQ(apply(Op::FminmS, 0.0F, -0.0F), ending(-0.0F));
  EXPECT_EQ(apply(Op::FmaxmS, -2.0F, 1.0F), ending(1.0F));
}

TEST_F(Zfa, QuietComparisonsMindOnlyASignallingNan) {
  EXPECT_EQ(apply(Op::FleqD, kQuiet, 1.0), Ending(0, 0));
  EXPECT_EQ(apply(Op::FltqD, 1.0, kSignalling), Ending(0, kInvalid));
  EXPECT_EQ(apply(Op::FleqS, 0.0F, -0.0F), Ending(1, 0));
  EXPECT_EQ(apply(Op::FltqS, -0.0F, 0.0F), Ending(0, 0));
  EXPECT_EQ(apply(Op::FltqS, 1.0F, 2.0F), Ending(1, 0));
}

TEST_F(Zfa, RoundsAsTheHostsLibraryDoes) {
  Random random{1, RandomStream::Test};
  const auto check = [&](Op quiet, Op exact, auto x) {
    const std::array results{std::nearbyint(x), std::trunc(x), std::floor(x), std::ceil(x), std::round(x)};
    for (std::uint8_t mode = 0; !std::isnan(x) && mode < results.size(); ++mode) {
      EXPECT_EQ(apply(quiet, x, 0, Rounding{mode}), ending(results[mode])) << x;
      EXPECT_EQ(apply(exact, x, 0, Rounding{mode}), ending(results[mode], results[mode] == x ? 0 : kInexact))
          << x;
    }
  };
  for (int round = 0; round < 2000 && !HasFailure(); ++round) {
    check(Op::FroundD, Op::FroundnxD, std::bit_cast<double>(random_float(random, kBinary64)));
    check(Op::FroundS, Op::FroundnxS,
          std::bit_cast<float>(static_cast<std::uint32_t>(random_float(random, kBinary32))));
  }
  EXPECT_EQ(apply(Op::FroundD, kSignalling), ending(kQuiet, kInvalid));
  EXPECT_EQ(apply(Op::FroundnxD, -kQuiet), ending(kQuiet));
}

TEST_F(Zfa, ModularConversionWrapsWithTheFlagsOfSaturation) {
  EXPECT_EQ(apply(Op::FcvtmodWD, -2.75), Ending(-2, kInexact));
  EXPECT_EQ(apply(Op::FcvtmodWD, -0x1p31), Ending(0xffff'ffff'8000'0000, 0));
  EXPECT_EQ(apply(Op::FcvtmodWD, 0x1p31), Ending(0xffff'ffff'8000'0000, kInvalid));
  EXPECT_EQ(apply(Op::FcvtmodWD, 0x1p40 + 7.5), Ending(7, kInvalid));
  EXPECT_EQ(apply(Op::FcvtmodWD, 0x1p80 + 0x1p30), Ending(1 << 30, kInvalid));
  EXPECT_EQ(apply(Op::FcvtmodWD, -kInfinity), Ending(0, kInvalid));
  EXPECT_EQ(apply(Op::FcvtmodWD, kQuiet), Ending(0, kInvalid));
}

}  // namespace
}  // namespace pmusim::test
