#include "models/isa/riscv/floating_point.h"

#include "models/isa/fast_float.h"
#include "models/isa/riscv/integer.h"

namespace pmusim::riscv {
namespace {

// What the instruction writes to its register, before any boxing.
template <class T>
std::uint64_t compute(Op op, const Instruction& instruction, Hart& hart, Rounding rounding) {
  constexpr FloatFormat kFormat = FastFloat<T>::kFormat;
  constexpr FloatBits kSign = kFormat.sign();
  const std::uint64_t source = hart.registers[instruction.rs1];
  const FloatBits a = unbox(kFormat, source);
  const FloatBits b = unbox(kFormat, hart.registers[instruction.rs2]);
  const FloatBits c = unbox(kFormat, hart.registers[instruction.rs3]);
  FastFloat<T> unit{rounding, hart.fcsr};

  // clang-format off
  switch (op) {
    case Op::FmaddS:  case Op::FmaddD:  return unit.multiply_add(a, b, c);
    case Op::FmsubS:  case Op::FmsubD:  return unit.multiply_add(a, b, c ^ kSign);
    case Op::FnmsubS: case Op::FnmsubD: return unit.multiply_add(a ^ kSign, b, c);
    case Op::FnmaddS: case Op::FnmaddD: return unit.multiply_add(a ^ kSign, b, c ^ kSign);
    case Op::FaddS:   case Op::FaddD:   return unit.add(a, b);
    case Op::FsubS:   case Op::FsubD:   return unit.add(a, b ^ kSign);
    case Op::FmulS:   case Op::FmulD:   return unit.multiply(a, b);
    case Op::FdivS:   case Op::FdivD:   return unit.divide(a, b);
    case Op::FsqrtS:  case Op::FsqrtD:  return unit.square_root(a);
    case Op::FsgnjS:  case Op::FsgnjD:  return (a & ~kSign) | (b & kSign);
    case Op::FsgnjnS: case Op::FsgnjnD: return (a & ~kSign) | (~b & kSign);
    case Op::FsgnjxS: case Op::FsgnjxD: return a ^ (b & kSign);
    case Op::FminS:   case Op::FminD:   return unit.soft().minimum(a, b);
    case Op::FmaxS:   case Op::FmaxD:   return unit.soft().maximum(a, b);
    case Op::FleS:    case Op::FleD:    return std::is_lteq(unit.soft().compare(a, b)) ? 1 : 0;
    case Op::FltS:    case Op::FltD:    return std::is_lt(unit.soft().compare(a, b)) ? 1 : 0;
    case Op::FeqS:    case Op::FeqD:    return std::is_eq(unit.soft().compare_quietly(a, b)) ? 1 : 0;
    case Op::FclassS: case Op::FclassD: return unit.soft().classify(a);
    case Op::FcvtWS:  case Op::FcvtWD:  return unit.template to_integer<std::int32_t>(a);
    case Op::FcvtWuS: case Op::FcvtWuD: return as_word(unit.template to_integer<std::uint32_t>(a));
    case Op::FcvtLS:  case Op::FcvtLD:  return unit.template to_integer<std::int64_t>(a);
    case Op::FcvtLuS: case Op::FcvtLuD: return unit.template to_integer<std::uint64_t>(a);
    case Op::FcvtSW:  case Op::FcvtDW:  return unit.from_integer(static_cast<std::int32_t>(source));
    case Op::FcvtSWu: case Op::FcvtDWu: return unit.from_integer(static_cast<std::uint32_t>(source));
    case Op::FcvtSL:  case Op::FcvtDL:  return unit.from_integer(static_cast<std::int64_t>(source));
    case Op::FcvtSLu: case Op::FcvtDLu: return unit.from_integer(source);
    case Op::FcvtSD:                    return unit.soft().from_format(kBinary64, source);
    case Op::FcvtDS:                    return unit.soft().from_format(kBinary32, unbox(kBinary32, source));
    case Op::FmvXW:                     return as_word(source);
    default:                            return source;  // the other moves between register files
  }
  // clang-format on
}

template <class T>
Outcome execute_as(Op op, const Instruction& instruction, Hart& hart, Rounding rounding) {
  const std::uint64_t result = compute<T>(op, instruction, hart, rounding);
  hart.registers[instruction.rd] =
      instruction.rd >= kFirstFloat ? result | nan_box_of(FastFloat<T>::kFormat) : result;
  return Outcome::Next;
}

}  // namespace

Outcome execute_float(Op op, const Instruction& instruction, Hart& hart) {
  const Rounding rounding = rounding_in_force(instruction, hart);
  if (!is_mode(rounding)) return Outcome::IllegalInstruction;
  return is_double_precision(op) ? execute_as<double>(op, instruction, hart, rounding)
                                 : execute_as<float>(op, instruction, hart, rounding);
}

}  // namespace pmusim::riscv
