#include "models/isa/riscv/extensions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/isa/riscv/csr.h"
#include "models/isa/riscv/decoder.h"
#include "models/isa/riscv/disassemble.h"
#include "models/isa/riscv/encodings.h"
#include "models/isa/riscv/vector_table.h"

namespace pmusim::riscv {
namespace {

struct AbsentExtension {
  BitPattern pattern;
  std::string_view name;
};

// Only words that do not decode are looked up, and the first row that matches wins. So a row may cover
// modelled instructions too, and some reserved words beside its own.
// clang-format off
constexpr auto kAbsentExtensions = std::to_array<AbsentExtension>({
    // funct7 rs2  rs1  funct3 rd   opcode
    {"0000000 00100 ----- 010 00000 0001111", "Zicboz"},
    {"0000000 000-- ----- 010 00000 0001111", "Zicbom"},
    {"1100000 nnn-- 00000 -1- ----- 1110011", "Zihpm"},
    {"1100000 00011 00000 -1- ----- 1110011", "Zihpm"},
    {"0000000 10101 ----- -nn ----- 1110011", "Zkr"},
    {"0000000 10001 ----- -nn ----- 1110011", "Zicfiss"},
    {"0000000 10111 ----- -nn ----- 1110011", "Zcmt"},
    {"0110--- ----- ----- 100 ----- 1110011", "H"},
    {"0-10001 ----- ----- 000 00000 1110011", "H"},
    {"0001011 ----- ----- 000 00000 1110011", "Svinval"},
    {"0001100 0000- 00000 000 00000 1110011", "Svinval"},
    {"0-10011 ----- ----- 000 00000 1110011", "Svinval"},
    // Atomics
    {"01001-- ----- ----- 01- ----- 0101111", "Zicfiss"},
    {"0011--- ----- ----- 0-- ----- 0101111", "Zalasr"},
    {"------- ----- ----- 00- ----- 0101111", "Zabha"},
    {"00101-- ----- ----- 01- ----- 0101111", "Zacas"},
    {"00101-- ----- ----- 100 ----- 0101111", "Zacas"},
    // Scalar cryptography
    {"0000101 ----- ----- 0nn ----- 0110011", "Zbc"},
    {"0000100 ----- ----- 100 ----- 011-011", "Zbkb"},
    {"0000100 ----- ----- 111 ----- 0110011", "Zbkb"},
    {"0110100 00111 ----- 101 ----- 0010011", "Zbkb"},
    {"0010100 ----- ----- nn0 ----- 0110011", "Zbkx"},
    {"00111-1 ----- ----- 000 ----- 0110011", "Zknd"},
    {"0011000 00000 ----- 001 ----- 0010011", "Zknd"},
    {"00110-1 ----- ----- 000 ----- 0110011", "Zkne"},
    {"0011000 1---- ----- 001 ----- 0010011", "Zknd or Zkne"},
    {"0111111 ----- ----- 000 ----- 0110011", "Zknd or Zkne"},
    {"0001000 00--- ----- 001 ----- 0010011", "Zknh"},
    {"0001000 0100- ----- 001 ----- 0010011", "Zksh"},
    {"--110-0 ----- ----- 000 ----- 0110011", "Zksed"},
    // Other precisions
    {"0100010 01000 ----- --- ----- 1010011", "Zfbfmin"},
    {"0100000 00110 ----- --- ----- 1010011", "Zfbfmin"},
    {"------- ----- ----- 100 ----- 0-00111", "Q"},
    {"01000-- 00011 ----- --- ----- 1010011", "Q"},
    {"-----11 ----- ----- --- ----- 1010011", "Q"},
    {"-----11 ----- ----- --- ----- 100--11", "Q"},
    {"-----10 ----- ----- --- ----- 1010011", "Zfh"},
    {"-----10 ----- ----- --- ----- 100--11", "Zfh"},
    // Vectors
    {"010010- ----- -1101 001 ----- 1010111", "Zvfbfmin"},
    {"111011- ----- ----- -01 ----- 1010111", "Zvfbfwma"},
    {"00110-- ----- ----- -10 ----- 1010111", "Zvbc"},
    {"1011001 ----- ----- 010 ----- 1110111", "Zvkg"},
    {"1010001 ----- 10001 010 ----- 1110111", "Zvkg"},
    {"10100-1 ----- 10000 010 ----- 1110111", "Zvksed"},
    {"1000011 ----- ----- 010 ----- 1110111", "Zvksed"},
    {"10100-1 ----- 00--- 010 ----- 1110111", "Zvkned"},
    {"10-0101 ----- ----- 010 ----- 1110111", "Zvkned"},
    {"1011nn1 ----- ----- 010 ----- 1110111", "Zvknha or Zvknhb"},
    {"1000001 ----- ----- 010 ----- 1110111", "Zvksh"},
    {"1010111 ----- ----- 010 ----- 1110111", "Zvksh"},
});
// clang-format on

std::string why_undecodable(std::uint32_t word) {
  if (is_compressed(word)) return fmt::format("{:#06x} is not valid in RV64's user mode", word & 0xffff);
  const auto* const absent = std::ranges::find_if(
      kAbsentExtensions, [word](const AbsentExtension& each) { return each.pattern.matches(word); });
  if (absent != kAbsentExtensions.end())
    return fmt::format("{:#010x} needs the extension {}, which is not modelled", word, absent->name);
  return is_in_vector_opcodes(word)
             ? fmt::format("vector instruction {:#010x} is not one of version 1.0's", word)
             : fmt::format("{:#010x} is not valid in RV64's user mode", word);
}

}  // namespace

std::string why_illegal(const Instruction& instruction, const Hart& hart) {
  if (op_of(instruction) == Op::Illegal) return why_undecodable(word_of(instruction));
  const std::string text = disassemble(instruction);
  const bool is_vector = op_of(instruction) == Op::Vector;
  if (is_vector && vector_row_of(instruction) == rvv::kAccessesCsr)
    return text + " writes a read-only register, or a vstart other than 0";
  const rvv::Row* row = is_vector && vector_row_of(instruction) < rvv::rows().size()
                            ? &rvv::rows()[vector_row_of(instruction)]
                            : nullptr;
  if (row && rvv::needs_half_arithmetic(*row, hart.vectors.control))
    return text + " in half precision needs the extension Zvfh, which is not modelled";
  const unsigned mode = hart.fcsr >> kFrmShift;
  if (!is_mode(static_cast<Rounding>(mode)) && (row ? row->is_float() : !is_vector))
    return fmt::format("{} is not valid while frm holds the reserved rounding mode {}", text, mode);
  return text + " is not valid under the present vtype";
}

}  // namespace pmusim::riscv
