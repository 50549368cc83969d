// A row for each vector operation. Its operands are unpacked into lanes of 64 bits, so one loop serves every
// width.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/isa/riscv/vector.h"
#include "models/isa/soft_float.h"

namespace pmusim::riscv {

struct VectorWord {
  std::uint32_t bits;

  [[nodiscard]] unsigned field(unsigned low, unsigned width) const {
    return bits >> low & ((1U << width) - 1);
  }
  [[nodiscard]] unsigned destination() const { return field(7, 5); }
  [[nodiscard]] unsigned form() const { return field(12, 3); }
  [[nodiscard]] unsigned first_source() const { return field(15, 5); }
  [[nodiscard]] unsigned second_source() const { return field(20, 5); }
  [[nodiscard]] bool is_masked() const { return field(25, 1) == 0; }
};

// As the specification has them, `a` is vs2, and `b` is vs1, a scalar or an immediate.
struct VectorLanes {
  using Values = std::array<std::uint64_t, kMostLanes>;

  Values a, b, d;
  std::array<std::uint8_t, kMostLanes> active;
  std::array<std::uint8_t, kMostLanes> carry;
  unsigned length = 0;
  unsigned most = 0;
  unsigned a_bits = 0, b_bits = 0, d_bits = 0;
  Rounding rounding{};
  FloatFlags flags = 0;
  std::uint32_t fixed_point = 0;
};

namespace rvv {

struct Operand {
  enum class Layout : std::uint8_t { None, Group, Mask, FirstElement, Register, Halfwords };
  Layout layout = Layout::None;
  int widening = 0;  // the logarithm of its elements' width over the selected one
};

inline constexpr Operand kNone{};
inline constexpr Operand kGroup{Operand::Layout::Group};
inline constexpr Operand kWide{Operand::Layout::Group, 1};
inline constexpr Operand kMask{Operand::Layout::Mask};
inline constexpr Operand kFirst{Operand::Layout::FirstElement};
inline constexpr Operand kWideFirst{Operand::Layout::FirstElement, 1};
inline constexpr Operand kRegister{Operand::Layout::Register};

struct Shape {
  Operand d, a, b;
};

inline constexpr Shape kSame{kGroup, kGroup, kGroup};
inline constexpr Shape kWidens{kWide, kGroup, kGroup};
inline constexpr Shape kOntoWide{kWide, kWide, kGroup};
inline constexpr Shape kNarrows{kGroup, kWide, kGroup};
inline constexpr Shape kCompares{kMask, kGroup, kGroup};
inline constexpr Shape kReduces{kFirst, kGroup, kFirst};
inline constexpr Shape kReducesWide{kWideFirst, kGroup, kWideFirst};
inline constexpr Shape kUnary{kGroup, kGroup, kNone};

// A bit for each value of funct3: integer, floating-point or mask and multiply; with a vector, an immediate
// or a scalar.
inline constexpr unsigned kIvv = 1, kFvv = 2, kMvv = 4, kIvi = 8, kIvx = 16, kFvf = 32, kMvx = 64;

// Traits
inline constexpr unsigned kSignedA = 1 << 0, kSignedB = 1 << 1, kSigned = kSignedA | kSignedB;
inline constexpr unsigned kReadsResult = 1 << 2;
inline constexpr unsigned kUsesCarry = 1 << 3;  // v0 is an operand, and masks nothing
inline constexpr unsigned kOnlyMasked = 1 << 4, kOnlyUnmasked = 1 << 5;
inline constexpr unsigned kCounts = 1 << 6;    // a scalar `b` is unsigned, and keeps all its bits
inline constexpr unsigned kReadsAll = 1 << 7;  // of `a`, past the vector's length too
inline constexpr unsigned kIntegerA = 1 << 8, kIntegerResult = 1 << 9;  // among floating-point operands
inline constexpr unsigned kInOrder = 1 << 10, kAllToAll = 1 << 11;
inline constexpr unsigned kTakesHalves = 1 << 12;   // of Zvfhmin: it also works in half precision
inline constexpr unsigned kCountsFrom32 = 1 << 13;  // its immediate has a sixth bit, which is set

struct Row {
  std::string_view name;
  unsigned function;
  unsigned forms;
  Shape shape;
  unsigned traits;
  OpClass unit;
  void (*kernel)(VectorLanes&);
  unsigned selector = 0;  // in the place of vs1, if there is no `b`

  [[nodiscard]] bool is(unsigned trait) const { return (traits & trait) != 0; }
  [[nodiscard]] unsigned count_in(VectorWord word) const {
    return word.first_source() + (is(kCountsFrom32) ? 32 : 0);
  }
  [[nodiscard]] bool is_float() const { return (forms & (kFvv | kFvf)) != 0; }
};

std::span<const Row> integer_rows();
std::span<const Row> float_rows();
std::span<const Row> permute_rows();
const std::vector<Row>& rows();

// Instruction::vector_row() of the instructions that have no row.
inline constexpr std::uint8_t kConfigures = 252, kAccessesCsr = 253, kMovesRegisters = 254,
                              kAccessesMemory = 255;

// The registers of a group, as bits. Nothing if the specification reserves such a group.
std::optional<std::uint32_t> registers_of(unsigned first, int grouping);
void save_destinations(VectorState& state, VectorWork& work);
Outcome access_memory(const Instruction& instruction, Hart& hart, const VectorMemory& memory, Effect& effect,
                      VectorWork& work);
// Whether only Zvfh has the operation for such elements.
bool needs_half_arithmetic(const Row& row, const VectorControl& control);
Outcome compute(const Instruction& instruction, Hart& hart, VectorWork& work);

}  // namespace rvv

}  // namespace pmusim::riscv
