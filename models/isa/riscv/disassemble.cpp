#include "models/isa/riscv/disassemble.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "models/isa/riscv/additional_float.h"
#include "models/isa/riscv/op.h"
#include "models/isa/riscv/vector.h"

namespace pmusim::riscv {
namespace {

std::string name_of(Register index) {
  constexpr std::array kFirst{"zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2"};
  const unsigned number = index % kFirstFloat;
  const char* prefix = index >= kFirstFloat && index != kNoRegister ? "f" : "";
  if (number < 8) return *prefix != 0 ? fmt::format("ft{}", number) : kFirst[number];
  if (number < 10) return fmt::format("{}s{}", prefix, number - 8);
  if (number < 18) return fmt::format("{}a{}", prefix, number - 10);
  if (number < 28) return fmt::format("{}s{}", prefix, number - 16);
  return fmt::format("{}t{}", prefix, number - (*prefix != 0 ? 20 : 25));
}

std::string operands_of(const Instruction& instruction) {
  const Op op = op_of(instruction);
  const std::string rd = name_of(instruction.rd);
  const std::string rs1 = name_of(instruction.rs1);
  const std::string rs2 = name_of(instruction.rs2);
  const std::int32_t immediate = instruction.immediate;
  if (op == Op::Lui || op == Op::Auipc)
    return fmt::format("{}, {:#x}", rd, static_cast<std::uint32_t>(immediate) >> 12);
  if (op == Op::Prefetch) return fmt::format("{}({})", immediate, rs1);
  if (op == Op::FliS || op == Op::FliD) return fmt::format("{}, {}", rd, float_constant_text(immediate));
  if (op == Op::Jal) return fmt::format("{}, {:#x}", rd, raw(instruction.direct_target()));
  if (op == Op::Jalr || instruction.kind == OpClass::Load)
    return fmt::format("{}, {}({})", rd, immediate, rs1);
  if (instruction.kind == OpClass::Store) return fmt::format("{}, {}({})", rs2, immediate, rs1);
  if (instruction.kind == OpClass::Branch)
    return fmt::format("{}, {}, {:#x}", rs1, rs2, raw(instruction.direct_target()));
  if (instruction.kind == OpClass::Atomic)
    return op == Op::LrW || op == Op::LrD ? fmt::format("{}, ({})", rd, rs1)
                                          : fmt::format("{}, {}, ({})", rd, rs2, rs1);
  if (accesses_csr(op)) return fmt::format("{}, {:#x}", rd, immediate & 0xfff);
  if (is_serialising(instruction.kind) || op == Op::WrsNto || op == Op::WrsSto) return "";
  if (computes_with_immediate(op)) return fmt::format("{}, {}, {}", rd, rs1, immediate);
  if (instruction.kind == OpClass::FpFma)
    return fmt::format("{}, {}, {}, {}", rd, rs1, rs2, name_of(instruction.rs3));
  const bool has_one_source = manipulates_one_register(op) || op == Op::MopR ||
                              (is_floating_point(op) && instruction.rs2 < kFirstFloat);
  return has_one_source ? fmt::format("{}, {}", rd, rs1) : fmt::format("{}, {}, {}", rd, rs1, rs2);
}

// In the runs of release 0.1.0, a GPU's kernels are RISC-V code with two custom opcodes.
std::optional<std::string> kernel_operation(std::uint32_t word) {
  constexpr std::array kCollectives{"barrier", "vote",       "activemask",   "clock",
                                    "shuffle", "shuffle.up", "shuffle.down", "shuffle.xor"};
  if ((word & 0x7f) == 0x0b) return fmt::format("gpu.{}", kCollectives[word >> 12 & 7]);
  return (word & 0x7f) == 0x2b ? std::optional<std::string>("gpu.atomic") : std::nullopt;
}

}  // namespace

std::string disassemble(const Instruction& instruction) {
  if (op_of(instruction) == Op::Illegal)
    if (const std::optional<std::string> text = kernel_operation(word_of(instruction))) return *text;
  if (op_of(instruction) == Op::Vector)
    return disassemble_vector(instruction, name_of(instruction.rd), name_of(instruction.rs1),
                              name_of(instruction.rs2));
  const std::string operands = operands_of(instruction);
  const bool is_numbered = op_of(instruction) == Op::MopR || op_of(instruction) == Op::MopRr;
  return fmt::format("{}{}{}{}", mnemonic(op_of(instruction)),
                     is_numbered ? fmt::format(".{}", instruction.immediate) : "",
                     operands.empty() ? "" : " ", operands);
}

}  // namespace pmusim::riscv
