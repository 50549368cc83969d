#pragma once

#include <cstdint>
#include <string_view>

#include "models/isa/instruction.h"
#include "models/isa/soft_float.h"

namespace pmusim::riscv {

// A compressed instruction has the operation of the one that it expands to.
// clang-format off
// NOLINTNEXTLINE(readability-enum-initial-value)
enum class Op : std::uint16_t {
  // What cannot be fetched, and what cannot be decoded
  Unfetchable = kUnfetchable, Illegal,
  // A hint of <pmusim.h>
  Mark,
  // RV64I
  Lui, Auipc, Jal, Jalr, Beq, Bne, Blt, Bge, Bltu, Bgeu, Lb, Lh, Lw, Ld, Lbu, Lhu, Lwu, Sb, Sh, Sw, Sd,
  Addi, Slti, Sltiu, Xori, Ori, Andi, Slli, Srli, Srai, Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And,
  Addiw, Slliw, Srliw, Sraiw, Addw, Subw, Sllw, Srlw, Sraw, Fence, Ecall, Ebreak,
  // Zifencei and Zicsr
  FenceI, Csrrw, Csrrs, Csrrc, Csrrwi, Csrrsi, Csrrci,
  // M
  Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu, Mulw, Divw, Divuw, Remw, Remuw,
  // A
  LrW, ScW, AmoswapW, AmoaddW, AmoxorW, AmoandW, AmoorW, AmominW, AmomaxW, AmominuW, AmomaxuW, LrD, ScD,
  AmoswapD, AmoaddD, AmoxorD, AmoandD, AmoorD, AmominD, AmomaxD, AmominuD, AmomaxuD,
  // F
  Flw, Fsw, FmaddS, FmsubS, FnmsubS, FnmaddS, FaddS, FsubS, FmulS, FdivS, FsqrtS, FsgnjS, FsgnjnS, FsgnjxS,
  FminS, FmaxS, FleS, FltS, FeqS, FclassS, FcvtWS, FcvtWuS, FcvtLS, FcvtLuS, FcvtSW, FcvtSWu, FcvtSL,
  FcvtSLu, FcvtSD, FmvXW, FmvWX,
  // D
  Fld, Fsd, FmaddD, FmsubD, FnmsubD, FnmaddD, FaddD, FsubD, FmulD, FdivD, FsqrtD, FsgnjD, FsgnjnD, FsgnjxD,
  FminD, FmaxD, FleD, FltD, FeqD, FclassD, FcvtWD, FcvtWuD, FcvtLD, FcvtLuD, FcvtDW, FcvtDWu, FcvtDL,
  FcvtDLu, FcvtDS, FmvXD, FmvDX,
  // Zfa, in single and in double precision
  FliS, FminmS, FmaxmS, FroundS, FroundnxS, FleqS, FltqS,
  FliD, FminmD, FmaxmD, FroundD, FroundnxD, FleqD, FltqD, FcvtmodWD,
  // Zfhmin
  Flh, Fsh, FcvtSH, FcvtDH, FcvtHS, FcvtHD, FmvXH, FmvHX,
  // Zba, Zbb, Zbs and Zicond, with two registers, one, or one and an immediate
  AddUw, Sh1add, Sh2add, Sh3add, Sh1addUw, Sh2addUw, Sh3addUw, Andn, Orn, Xnor, Max, Maxu, Min, Minu, Rol,
  Rolw, Ror, Rorw, Bclr, Bext, Binv, Bset, CzeroEqz, CzeroNez, Clz, Clzw, Ctz, Ctzw, Cpop, Cpopw, SextB,
  SextH, ZextH, OrcB, Rev8, SlliUw, Rori, Roriw, Bclri, Bexti, Binvi, Bseti,
  // Zimop and Zawrs
  MopR, MopRr, WrsNto, WrsSto,
  // Zicbop, and all of V
  Prefetch, Vector,
  Count
};
// clang-format on

// These depend on the order above.
constexpr bool computes_with_immediate(Op op) {
  return (op >= Op::Addi && op <= Op::Srai) || (op >= Op::Addiw && op <= Op::Sraiw) ||
         (op >= Op::SlliUw && op <= Op::Bseti);
}
constexpr bool accesses_csr(Op op) { return op >= Op::Csrrw && op <= Op::Csrrci; }
constexpr bool is_amo(Op op) {
  return (op >= Op::AmoswapW && op <= Op::AmomaxuW) || (op >= Op::AmoswapD && op <= Op::AmomaxuD);
}
constexpr bool is_floating_point(Op op) { return op >= Op::Flw && op <= Op::FmvHX; }
constexpr bool is_additional_float(Op op) { return op >= Op::FliS && op <= Op::FmvHX; }
constexpr bool is_double_precision(Op op) {
  return (op >= Op::Fld && op <= Op::FmvDX) || (op >= Op::FliD && op <= Op::FcvtmodWD);
}
constexpr bool manipulates_bits(Op op) { return op >= Op::AddUw && op <= Op::Bseti; }
constexpr bool manipulates_one_register(Op op) { return op >= Op::Clz && op <= Op::Rev8; }

constexpr Op op_of(const Instruction& instruction) { return Op{instruction.opcode}; }
// Of a vector or an illegal instruction: its whole encoding.
constexpr std::uint32_t word_of(const Instruction& instruction) {
  return static_cast<std::uint32_t>(instruction.immediate);
}
// Of a scalar floating-point instruction.
constexpr Rounding rounding_of(const Instruction& instruction) { return Rounding{instruction.variant}; }
// Of a vector instruction: its row in vector_table.h.
constexpr std::uint8_t vector_row_of(const Instruction& instruction) { return instruction.variant; }

// As the assembler spells it.
std::string_view mnemonic(Op op);

}  // namespace pmusim::riscv
