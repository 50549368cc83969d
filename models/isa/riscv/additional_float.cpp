#include "models/isa/riscv/additional_float.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "models/isa/riscv/floating_point.h"
#include "models/isa/riscv/integer.h"

namespace pmusim::riscv {
namespace {

using SingleLimits = std::numeric_limits<float>;

// clang-format off
constexpr std::array<float, 32> kFloatConstants{
    -1,   SingleLimits::min(), 0x1p-16, 0x1p-15, 0x1p-8, 0x1p-7, 0.0625, 0.125,
    0.25, 0.3125, 0.375, 0.4375, 0.5, 0.625, 0.75, 0.875,
    1,    1.25,   1.5,   1.75,   2,   2.5,   3,    4,
    8,    16,     128,   256,    0x1p15, 0x1p16, SingleLimits::infinity(), SingleLimits::quiet_NaN()};
// clang-format on
constexpr int kLeastNormalRow = 1;  // the only one whose value depends on the format

constexpr FloatFormat result_format_of(Op op) {
  if (op == Op::FcvtHS || op == Op::FcvtHD || op == Op::FmvHX) return kBinary16;
  return is_double_precision(op) || op == Op::FcvtDH ? kBinary64 : kBinary32;
}

// The flags are those of fcvt.w.d, which would saturate.
std::uint64_t to_word_modulo(FloatBits a, FloatFlags& flags) {
  using Range = std::numeric_limits<std::int32_t>;
  SoftFloat(kBinary64, Rounding::TowardZero, flags).to_integer(a, Range::min(), Range::max());
  const auto value = std::bit_cast<double>(a);
  return std::isfinite(value) ? as_word(static_cast<std::int64_t>(std::fmod(value, 0x1p32))) : 0;
}

FloatBits round_quietly(FloatFormat format, Rounding rounding, FloatBits a, FloatFlags& flags) {
  FloatFlags raised = 0;
  const FloatBits result = SoftFloat(format, rounding, raised).round_to_integral(a);
  flags |= raised & kInvalid;
  return result;
}

// What the instruction writes to its register, before any boxing.
std::uint64_t additional_result(const Instruction& instruction, Hart& hart, Rounding rounding) {
  const FloatFormat format = result_format_of(op_of(instruction));
  const std::uint64_t source = hart.registers[instruction.rs1];
  const FloatBits a = unbox(format, source);
  const FloatBits b = unbox(format, hart.registers[instruction.rs2]);
  SoftFloat unit{format, rounding, hart.fcsr};
  const auto unless_nan = [&](FloatBits result) {
    return format.is_nan(a) || format.is_nan(b) ? format.canonical_nan() : result;
  };
  const auto constant = [&](int row) {
    return row == kLeastNormalRow
               ? format.min_normal()
               : unit.from_format(kBinary32, std::bit_cast<std::uint32_t>(kFloatConstants[row]));
  };

  // clang-format off
  switch (op_of(instruction)) {
    case Op::FliS:      case Op::FliD:      return constant(instruction.immediate);
    case Op::FminmS:    case Op::FminmD:    return unless_nan(unit.minimum(a, b));
    case Op::FmaxmS:    case Op::FmaxmD:    return unless_nan(unit.maximum(a, b));
    case Op::FroundS:   case Op::FroundD:   return round_quietly(format, rounding, a, hart.fcsr);
    case Op::FroundnxS: case Op::FroundnxD: return unit.round_to_integral(a);
    case Op::FleqS:     case Op::FleqD:     return std::is_lteq(unit.compare_quietly(a, b)) ? 1 : 0;
    case Op::FltqS:     case Op::FltqD:     return std::is_lt(unit.compare_quietly(a, b)) ? 1 : 0;
    case Op::FcvtmodWD:                     return to_word_modulo(a, hart.fcsr);
    case Op::FcvtSH:    case Op::FcvtDH:    return unit.from_format(kBinary16, unbox(kBinary16, source));
    case Op::FcvtHS:                        return unit.from_format(kBinary32, unbox(kBinary32, source));
    case Op::FcvtHD:                        return unit.from_format(kBinary64, source);
    case Op::FmvXH:                         return static_cast<std::int16_t>(source);
    default:                                return source;  // fmv.h.x
  }
  // clang-format on
}

}  // namespace

[[gnu::noinline]] Outcome execute_additional_float(const Instruction& instruction, Hart& hart) {
  const Rounding rounding = rounding_in_force(instruction, hart);
  if (!is_mode(rounding)) return Outcome::IllegalInstruction;
  const std::uint64_t box =
      instruction.rd >= kFirstFloat ? nan_box_of(result_format_of(op_of(instruction))) : 0;
  hart.registers[instruction.rd] = additional_result(instruction, hart, rounding) | box;
  return Outcome::Next;
}

std::string float_constant_text(int row) {
  return row == kLeastNormalRow ? "min" : fmt::format("{:#}", double{kFloatConstants[row]});
}

}  // namespace pmusim::riscv
