// The form in which the lowering works on a function: blocks of instructions, over any number of registers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "models/gpu/isa/kernel.h"

namespace pmusim::device {

using BlockId = std::size_t;

// If it ends with a branch, that goes to the first of two successors. With one successor it needs no jump
// yet.
struct BasicBlock {
  std::vector<Instruction> code;
  std::vector<BlockId> successors;
  ModuleAddr end{};  // the statement to which a jump from it belongs
};

// A kernel's constants, each once.
class Constants {
 public:
  Operand operand_for(const Constant& constant);
  Operand immediate(std::uint32_t value) { return operand_for({Constant::Kind::Immediate, value}); }
  [[nodiscard]] std::optional<std::uint32_t> value_of(Operand operand) const;
  [[nodiscard]] const std::vector<Constant>& all() const { return constants_; }

 private:
  std::vector<Constant> constants_;
  std::map<Constant, std::uint32_t> indices_;
};

inline constexpr Operand kStackPointer{Operand::Bank::Fixed, 0};

// The word of that number among a call's arguments, or its results.
constexpr Operand passed_word(std::uint32_t number) { return {Operand::Bank::Fixed, number + 1}; }

// A function's part of each thread's local memory. One that may be entered again has a frame on a stack,
// which grows upwards; the others lie at fixed places below that.
struct Frame {
  bool is_on_stack = false;
  Bytes start{};
  Bytes size{};

  // Returns the offset from `base`.
  std::int32_t allocate(Bytes bytes, Bytes alignment);
  Operand base(Constants& constants) const { return is_on_stack ? kStackPointer : constants.immediate(0); }
};

struct Routine {
  std::vector<BasicBlock> blocks;  // it starts at the first
  std::vector<bool> predicates;    // for each register, whether it is one
  Frame frame;

  [[nodiscard]] std::size_t register_count() const { return predicates.size(); }
  Operand add_register(bool is_predicate = false);
  [[nodiscard]] bool is_predicate(Operand operand) const {
    return operand.is_register() && predicates[operand.index()];
  }
};

Instruction computation(const Operation& operation, const Operands& results, const Operands& sources,
                        ModuleAddr pc);
Instruction copy_of(Operand to, Operand from, ModuleAddr pc);

inline bool has_role(const Instruction& instruction, Operation::Role role) {
  return instruction.action == Action::Compute && instruction.operation->role == role;
}

// It only gives results, so it can go if they are not used.
bool is_removable(const Instruction& instruction);
// Whether the order of two accesses can matter.
bool may_conflict(const Instruction& first, const Instruction& second);
// Nothing is moved past it.
bool is_boundary(const Instruction& instruction);

template <class AnyInstruction, class Visit>
void for_each_read(AnyInstruction& instruction, Visit visit) {
  for (auto& source : instruction.sources) visit(source);
  if (instruction.guard) visit(instruction.guard);
}

template <class AnyInstruction, class Visit>
void for_each_operand(AnyInstruction& instruction, Visit visit) {
  for_each_read(instruction, visit);
  for (auto& result : instruction.results) visit(result);
}

template <class AnyRoutine, class Visit>
void for_each_instruction(AnyRoutine& routine, Visit visit) {
  for (auto& block : routine.blocks)
    for (auto& instruction : block.code) visit(instruction);
}

}  // namespace pmusim::device
