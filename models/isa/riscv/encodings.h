// The tables that the decoder reads: one row for each instruction.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "models/isa/riscv/op.h"

namespace pmusim::riscv {

// A set of instruction words, spelt from the top bit down. `0` and `1` are fixed, `-` is an operand's bit,
// `r` is one of the rounding mode, and the bits marked `n` may not all be zero.
struct BitPattern {
  std::uint32_t mask = 0;
  std::uint32_t match = 0;
  std::uint32_t rounding = 0;
  std::uint32_t nonzero = 0;

  consteval BitPattern(const char* text) {
    for (const char symbol : std::string_view{text}) {
      if (symbol == ' ') continue;
      mask = mask << 1 | (symbol == '0' || symbol == '1' ? 1 : 0);
      match = match << 1 | (symbol == '1' ? 1 : 0);
      rounding = rounding << 1 | (symbol == 'r' ? 1 : 0);
      nonzero = nonzero << 1 | (symbol == 'n' ? 1 : 0);
    }
  }

  [[nodiscard]] constexpr bool matches(std::uint32_t word) const {
    return (word & mask) == match && (nonzero == 0 || (word & nonzero) != 0);
  }
};

enum class RegisterFile : std::uint8_t { Unused, Integer, Float };

// The letters are the specification's. CsrAndValue has the value above the register's 12-bit number.
// Constant is a row of fli's table, and MopR and MopRr are the number in the mnemonic.
enum class Immediate : std::uint8_t { None, I, S, B, U, J, Shift, Csr, CsrAndValue, Constant, MopR, MopRr };

struct Format {
  RegisterFile rd = RegisterFile::Unused;
  RegisterFile rs1 = RegisterFile::Unused;
  RegisterFile rs2 = RegisterFile::Unused;
  RegisterFile rs3 = RegisterFile::Unused;
  Immediate immediate = Immediate::None;
};

struct Encoding {
  BitPattern pattern;
  Op op;
  std::string_view mnemonic;
  Format format;
  OpClass kind;
  std::uint8_t access_size = 0;
};

// Where a compressed instruction names a register: base + the `width` bits from bit `low` up.
struct RegisterField {
  std::uint8_t base = 0;
  std::uint8_t low = 0;
  std::uint8_t width = 0;
};

// Which bit of the immediate each of a compressed instruction's bits 12 to 2 holds, or -1 for none.
struct ScatteredImmediate {
  std::array<int, 11> bits;
  bool is_signed = false;    // bit 12 is then the sign
  std::int32_t implied = 0;  // the bits that are set whatever the word holds
};

struct CompressedEncoding {
  BitPattern pattern;
  std::string_view mnemonic;
  Op op;  // what it expands to
  RegisterField rd;
  RegisterField rs1;
  RegisterField rs2;
  ScatteredImmediate immediate;
};

// No word matches two rows.
std::span<const Encoding> encodings();
// No word matches two rows, but that c.lui's pattern includes the words of c.addi16sp, which comes first and
// wins.
std::span<const CompressedEncoding> compressed_encodings();

// Null for Illegal and Unfetchable.
const Encoding* encoding_of(Op op);

}  // namespace pmusim::riscv
