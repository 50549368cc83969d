// Unpacks an operation's operands, runs its kernel, and packs the result.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>

#include "models/isa/riscv/csr.h"
#include "models/isa/riscv/floating_point.h"
#include "models/isa/riscv/vector_table.h"

namespace pmusim::riscv::rvv {
namespace {

using Layout = Operand::Layout;

// An operand under the present vtype.
struct Placed {
  Layout layout = Layout::None;
  unsigned name = 0;
  int width = 0;
  int grouping = 0;

  [[nodiscard]] unsigned bits() const {
    return layout == Layout::None || layout == Layout::Mask ? 0 : 8U << width;
  }
  [[nodiscard]] bool has_elements() const { return bits() != 0 && layout != Layout::Register; }
};

Placed place(Operand operand, unsigned name, const VectorControl& control) {
  const int width = operand.layout == Layout::Halfwords ? 1 : control.width() + operand.widening;
  const bool is_group = operand.layout == Layout::Group || operand.layout == Layout::Halfwords;
  return {operand.layout, name, width, is_group ? control.grouping() + width - control.width() : 0};
}

// Of the operands that are not integers among floating-point ones.
int least_width_of(const Row& row) {
  if (!row.is_float()) return 0;
  return row.is(kTakesHalves) ? 1 : 2;
}

// Adds the operand's registers to `registers`. Returns false if the specification reserves such an operand.
bool claim(const Placed& operand, int least_width, std::uint32_t& registers) {
  if (operand.layout == Layout::None || operand.layout == Layout::Register) return true;
  if (operand.layout != Layout::Mask && (operand.width < least_width || operand.width > 3)) return false;
  const std::optional<std::uint32_t> own = registers_of(operand.name, operand.grouping);
  registers |= own.value_or(0);
  return own.has_value();
}

void with_type(int width, const auto& action) {
  switch (width) {
    case 0: action(std::uint8_t{}); break;
    case 1: action(std::uint16_t{}); break;
    case 2: action(std::uint32_t{}); break;
    default: action(std::uint64_t{});
  }
}

template <class Value>
void unpack_mask(const std::byte* bytes, unsigned count, Value* values) {
  for (unsigned i = 0; i < count; ++i) values[i] = std::to_integer<Value>(bytes[i / 8] >> i % 8) & 1;
}

void unpack(VectorState& state, const Placed& operand, unsigned count, bool is_signed,
            std::uint64_t* __restrict values) {
  const std::byte* bytes = state.at(operand.name);
  if (operand.layout == Layout::Mask) unpack_mask(bytes, count, values);
  if (!operand.has_elements()) return;
  if (operand.layout == Layout::FirstElement) count = 1;
  const auto widen = [&]<class T>(T element) {
    for (unsigned i = 0; i < count; ++i) {
      std::memcpy(&element, bytes + i * sizeof element, sizeof element);
      values[i] = static_cast<std::uint64_t>(element);  // NOLINT(bugprone-signed-char-misuse): it is a number
    }
  };
  with_type(operand.width,
            [&]<class T>(T zero) { is_signed ? widen(std::make_signed_t<T>{}) : widen(zero); });
}

void pack(VectorState& state, const Placed& result, unsigned count, const std::uint64_t* __restrict values) {
  std::byte* bytes = state.at(result.name);
  if (result.layout == Layout::Mask) {
    for (unsigned i = 0; i < count; ++i)
      bytes[i / 8] = (bytes[i / 8] & ~(std::byte{1} << i % 8)) | static_cast<std::byte>(values[i] & 1)
                                                                     << i % 8;
    return;
  }
  if (result.layout == Layout::FirstElement) count = std::min(count, 1U);
  with_type(result.width, [&]<class T>(T element) {
    for (unsigned i = 0; i < count; ++i) {
      element = static_cast<T>(values[i]);
      std::memcpy(bytes + i * sizeof element, &element, sizeof element);
    }
  });
}

std::uint64_t scalar_operand(const Row& row, VectorWord word, std::uint64_t in_register, unsigned bits) {
  const bool is_immediate = 1U << word.form() == kIvi;
  if (row.is(kCounts)) return is_immediate ? row.count_in(word) : in_register;
  if (row.is_float() && bits == 32 && (in_register & kNanBox) != kNanBox) return kBinary32.canonical_nan();
  const std::uint64_t high = (is_immediate ? (word.first_source() ^ std::uint64_t{16}) - 16 : in_register)
                             << (64 - bits);
  return row.is(kSignedB) ? static_cast<std::uint64_t>(static_cast<std::int64_t>(high) >> (64 - bits))
                          : high >> (64 - bits);
}

void set_masks(VectorLanes& lanes, VectorState& state, const Row& row, bool is_masked) {
  std::fill_n(lanes.active.begin(), lanes.length, 1);
  if (row.is(kUsesCarry)) std::fill_n(lanes.carry.begin(), lanes.length, 0);
  if (is_masked)
    unpack_mask(state.at(0), lanes.length, (row.is(kUsesCarry) ? lanes.carry : lanes.active).data());
}

VectorWork::Pace pace_of(const Row& row) {
  using enum VectorWork::Pace;
  if (row.is(kInOrder) || row.unit == OpClass::Div) return Serial;
  if (row.is(kAllToAll)) return AllToAll;
  return row.shape.d.layout == Layout::FirstElement && row.shape.a.layout == Layout::Group ? Tree
                                                                                           : Elementwise;
}

}  // namespace

bool needs_half_arithmetic(const Row& row, const VectorControl& control) {
  const auto is_half = [&](Operand operand) { return place(operand, 0, control).bits() == 16; };
  return row.is_float() && !row.is(kTakesHalves) &&
         ((is_half(row.shape.d) && !row.is(kIntegerResult)) || (is_half(row.shape.a) && !row.is(kIntegerA)) ||
          is_half(row.shape.b));
}

Outcome compute(const Instruction& instruction, Hart& hart, VectorWork& work) {
  static VectorLanes lanes;
  VectorState& state = hart.vectors;
  const Row& row = rows()[vector_row_of(instruction)];
  const VectorWord word{word_of(instruction)};
  const bool has_scalar = (1U << word.form() & (kIvi | kIvx | kFvf | kMvx)) != 0;
  const Placed d = place(row.shape.d, word.destination(), state.control);
  const Placed a = place(row.shape.a, word.second_source(), state.control);
  const Placed b = place(row.shape.b, has_scalar ? 0 : word.first_source(), state.control);
  std::uint32_t unused = 0;
  lanes.rounding = static_cast<Rounding>(hart.fcsr >> kFrmShift);
  const int least_width = least_width_of(row);
  if ((row.is_float() && !is_mode(lanes.rounding)) ||
      !claim(d, row.is(kIntegerResult) ? 0 : least_width, work.destinations) ||
      !claim(a, row.is(kIntegerA) ? 0 : least_width, work.sources) ||
      !claim(b, least_width, has_scalar ? unused : work.sources))
    return Outcome::IllegalInstruction;

  lanes.length = state.control.length;
  lanes.most = state.most_lanes();
  std::tie(lanes.a_bits, lanes.b_bits, lanes.d_bits) = std::tuple(a.bits(), b.bits(), d.bits());
  lanes.flags = hart.fcsr & kFflagsMask;
  lanes.fixed_point = state.control.fixed_point;
  set_masks(lanes, state, row, word.is_masked());
  unpack(state, a, row.is(kReadsAll) ? lanes.most : lanes.length, row.is(kSignedA), lanes.a.data());
  if (has_scalar)
    std::fill_n(lanes.b.begin(), lanes.length,
                scalar_operand(row, word, hart.registers[instruction.rs1], b.bits()));
  else
    unpack(state, b, lanes.length, row.is(kSignedB), lanes.b.data());
  const bool reads_result = row.is(kReadsResult) || (word.is_masked() && !row.is(kUsesCarry));
  if (reads_result) unpack(state, d, lanes.length, false, lanes.d.data());

  row.kernel(lanes);

  hart.fcsr |= lanes.flags;
  state.control.fixed_point = lanes.fixed_point;
  save_destinations(state, work);
  if (d.layout == Layout::Register)
    hart.registers[instruction.rd] = lanes.d[0] | (row.is_float() && a.bits() == 32 ? kNanBox : 0);
  else
    pack(state, d, lanes.length, lanes.d.data());

  work.sources |= (reads_result ? work.destinations : 0) | (word.is_masked() ? 1 : 0);
  work.unit = row.unit;
  work.counts_flops = row.is_float() && counts_flops(row.unit);
  work.pace = pace_of(row);
  work.breadth = Bytes{
      (state.register_size << (std::max({d.grouping, a.grouping, has_scalar ? -3 : b.grouping}) + 3)) >> 3};
  if (d.layout == Layout::Group || a.layout == Layout::Group) {
    work.lanes = lanes.most;
    work.active_lanes = std::reduce(lanes.active.begin(), lanes.active.begin() + lanes.length, 0U,
                                    [](unsigned x, unsigned y) { return x + y; });
  }
  return Outcome::Next;
}

}  // namespace pmusim::riscv::rvv
