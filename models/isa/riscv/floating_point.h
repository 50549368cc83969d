#pragma once

#include <cstdint>

#include "models/isa/riscv/csr.h"
#include "models/isa/riscv/hart.h"
#include "models/isa/riscv/op.h"

namespace pmusim::riscv {

// A register holds a narrower value under these bits. Without them it reads as the canonical NaN.
constexpr std::uint64_t nan_box_of(FloatFormat format) { return ~(format.sign() * 2 - 1); }
inline constexpr std::uint64_t kNanBox = nan_box_of(kBinary32);

constexpr FloatBits unbox(FloatFormat format, std::uint64_t contents) {
  const std::uint64_t box = nan_box_of(format);
  return (contents & box) == box ? contents & ~box : format.canonical_nan();
}

// It is no mode if the instruction takes it from an frm that holds a reserved value.
constexpr Rounding rounding_in_force(const Instruction& instruction, const Hart& hart) {
  const Rounding own = rounding_of(instruction);
  return own == Rounding::Dynamic ? static_cast<Rounding>(hart.fcsr >> kFrmShift) : own;
}

// Any instruction of F or D but the loads and stores. `op` is the instruction's own; where it is a constant,
// most of the choices fall away.
Outcome execute_float(Op op, const Instruction& instruction, Hart& hart);

}  // namespace pmusim::riscv
