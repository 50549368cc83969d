// From a vector instruction's word to its row, and to its text.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/isa/riscv/csr.h"
#include "models/isa/riscv/op.h"
#include "models/isa/riscv/vector_table.h"

namespace pmusim::riscv {
namespace {

using rvv::Operand;

constexpr unsigned kVectorLoad = 0x07, kVectorStore = 0x27, kVectorOperation = 0x57, kSystem = 0x73;

bool encodes_access(VectorWord word) {
  return (word.field(0, 7) == kVectorLoad || word.field(0, 7) == kVectorStore) &&
         (word.form() == 0 || word.form() >= 5);
}

Instruction of_kind(VectorWord word, OpClass kind, std::size_t row, unsigned rd = kZero, unsigned rs1 = kZero,
                    unsigned rs2 = kZero) {
  return {.kind = kind,
          .immediate = static_cast<std::int32_t>(word.bits),
          .opcode = raw(Op::Vector),
          .rd = rd == kZero ? kNoRegister : static_cast<Register>(rd),
          .rs1 = static_cast<Register>(rs1),
          .rs2 = static_cast<Register>(rs2),
          .variant = static_cast<std::uint8_t>(row)};
}

std::optional<Instruction> decode_access(VectorWord word) {
  const bool loads = word.field(0, 7) == kVectorLoad;
  const unsigned variant = word.field(26, 2) == 0 ? word.second_source() : 0;
  const bool is_known =
      variant == 0 || (variant == 16 && loads) || ((variant == 8 || variant == 11) && !word.is_masked());
  if (word.field(28, 1) != 0 || !is_known) return std::nullopt;
  return of_kind(word, loads ? OpClass::VectorLoad : OpClass::VectorStore, rvv::kAccessesMemory, kZero,
                 word.first_source(), word.field(26, 2) == 2 ? word.second_source() : kZero);
}

bool matches(const rvv::Row& row, VectorWord word) {
  return row.function == word.field(26, 6) && (row.forms >> word.form() & 1) != 0 &&
         !row.is(word.is_masked() ? rvv::kOnlyUnmasked : rvv::kOnlyMasked) &&
         (row.shape.b.layout != Operand::Layout::None || row.selector == word.first_source()) &&
         (row.shape.a.layout != Operand::Layout::None || word.second_source() == 0);
}

std::optional<Instruction> decode_operation(VectorWord word) {
  const unsigned form = 1U << word.form();
  if (word.form() == 7)
    return of_kind(word, OpClass::Alu, rvv::kConfigures, word.destination(),
                   word.field(30, 2) == 3 ? kZero : word.first_source(),
                   word.field(30, 2) == 2 ? word.second_source() : kZero);
  if (form == rvv::kIvi && word.field(25, 7) == 0b100'1111)
    return of_kind(word, OpClass::VectorAlu, rvv::kMovesRegisters);
  const auto row =
      std::ranges::find_if(rvv::rows(), [word](const rvv::Row& each) { return matches(each, word); });
  if (row == rvv::rows().end()) return std::nullopt;
  const unsigned file = row->is_float() ? kFirstFloat : 0;
  const bool divides =
      row->unit == OpClass::Div || row->unit == OpClass::FpDiv || row->unit == OpClass::FpSqrt;
  return of_kind(word, divides ? OpClass::VectorDivide : OpClass::VectorAlu, row - rvv::rows().begin(),
                 row->shape.d.layout == Operand::Layout::Register ? file + word.destination() : kZero,
                 (form & (rvv::kIvx | rvv::kMvx | rvv::kFvf)) != 0 ? file + word.first_source() : kZero);
}

std::string configuration_text(VectorWord word, const std::string& result, const std::string& length,
                               const std::string& type) {
  if (word.field(30, 2) == 2) return fmt::format("vsetvl {}, {}, {}", result, length, type);
  const VectorControl control{word.field(20, 8)};
  const bool has_constant = word.field(30, 2) == 3;
  return fmt::format("vset{}vli {}, {}, e{}, m{}{}", has_constant ? "i" : "", result,
                     has_constant ? std::to_string(word.first_source()) : length, 8 << control.width(),
                     control.grouping() < 0 ? "f" : "", 1 << std::abs(control.grouping()));
}

std::string access_text(VectorWord word, const std::string& base, const std::string& stride) {
  const char way = word.field(0, 7) == kVectorLoad ? 'l' : 's';
  const unsigned mode = word.field(26, 2);
  const unsigned fields = word.field(29, 3) + 1;
  const unsigned bits = 8U << (word.form() & 3);
  const unsigned variant = mode == 0 ? word.second_source() : 0;
  std::string name = fmt::format("{}{}e{}{}{}", std::array{"", "ux", "s", "ox"}[mode],
                                 fields > 1 ? fmt::format("seg{}", fields) : "", mode % 2 == 1 ? "i" : "",
                                 bits, variant == 16 ? "ff" : "");
  if (variant == 8) name = fmt::format("{}r{}", fields, way == 'l' ? fmt::format("e{}", bits) : "");
  if (variant == 11) name = std::string(1, 'm');
  const std::array<std::string, 3> last{"", fmt::format(", v{}", word.second_source()),
                                        fmt::format(", {}", stride)};
  return fmt::format("v{}{}.v v{}, ({}){}", way, name, word.destination(), base, last[mode == 3 ? 1 : mode]);
}

std::string operation_text(VectorWord word, const rvv::Row& row, const std::string& result,
                           const std::string& scalar) {
  const char form = "vvvixfx"[word.form()];
  std::string name(row.name);
  if (row.shape.d.layout == Operand::Layout::FirstElement && name.find('.') == std::string::npos)
    name += ".vs";
  if (name.find('.') == std::string::npos)
    name += fmt::format(".{}{}{}{}", row.shape.a.widening > 0 ? 'w' : 'v',
                        row.shape.a.layout == Operand::Layout::None ? "." : "", form,
                        row.is(rvv::kUsesCarry) && word.is_masked() ? "m" : "");

  std::vector<std::string> operands{
      row.shape.d.layout == Operand::Layout::Register ? result : fmt::format("v{}", word.destination())};
  if (row.shape.a.layout != Operand::Layout::None)
    operands.push_back(fmt::format("v{}", word.second_source()));
  const int immediate =
      static_cast<int>(row.is(rvv::kCounts) ? row.count_in(word) : (word.first_source() ^ 16) - 16);
  const std::string constant = form == 'i' ? std::to_string(immediate) : scalar;
  if (row.shape.b.layout != Operand::Layout::None)
    operands.push_back(form == 'v' ? fmt::format("v{}", word.first_source()) : constant);
  if (row.is(rvv::kReadsResult) && row.unit != OpClass::VectorPermute) std::swap(operands[1], operands[2]);
  return fmt::format("{} {}", name, fmt::join(operands, ", "));
}

}  // namespace

bool is_in_vector_opcodes(std::uint32_t word) {
  return (word & 0x7f) == kVectorOperation || encodes_access({word});
}

std::optional<Instruction> decode_vector(std::uint32_t word) {
  const VectorWord fields{word};
  if (encodes_access(fields)) return decode_access(fields);
  if (fields.field(0, 7) == kVectorOperation) return decode_operation(fields);
  if (fields.field(0, 7) != kSystem || fields.form() % 4 == 0 || !is_vector_csr(static_cast<Csr>(word >> 20)))
    return std::nullopt;
  return of_kind(fields, OpClass::Alu, rvv::kAccessesCsr, fields.destination(),
                 fields.form() > 4 ? kZero : fields.first_source());
}

std::string disassemble_vector(const Instruction& instruction, const std::string& scalar_result,
                               const std::string& scalar, const std::string& stride) {
  const VectorWord word{word_of(instruction)};
  const char* mask = word.is_masked() ? ", v0.t" : "";
  switch (vector_row_of(instruction)) {
    case rvv::kConfigures: return configuration_text(word, scalar_result, scalar, stride);
    case rvv::kAccessesCsr:
      return fmt::format("csrr{}{} {}, {:#x}", " wsc"[word.form() % 4], word.form() > 4 ? "i" : "",
                         scalar_result, word.field(20, 12));
    case rvv::kMovesRegisters:
      return fmt::format("vmv{}r.v v{}, v{}", word.first_source() + 1, word.destination(),
                         word.second_source());
    case rvv::kAccessesMemory: return access_text(word, scalar, stride) + mask;
    default:
      return operation_text(word, rvv::rows()[vector_row_of(instruction)], scalar_result, scalar) + mask;
  }
}

}  // namespace pmusim::riscv
