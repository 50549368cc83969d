#include "models/gpu/lowering/routine.h"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace pmusim::device {

Operand Constants::operand_for(const Constant& constant) {
  const auto [entry, is_new] = indices_.try_emplace(constant, constants_.size());
  if (is_new) constants_.push_back(constant);
  return {Operand::Bank::Constant, entry->second};
}

std::optional<std::uint32_t> Constants::value_of(Operand operand) const {
  if (operand.bank() != Operand::Bank::Constant ||
      constants_[operand.index()].kind != Constant::Kind::Immediate)
    return std::nullopt;
  return low_word(constants_[operand.index()].value);
}

std::int32_t Frame::allocate(Bytes bytes, Bytes alignment) {
  if (is_on_stack) {
    size = round_up(size + bytes, alignment);
    return -static_cast<std::int32_t>(size);
  }
  const Bytes offset = round_up(start + size, alignment);
  size = offset + bytes - start;
  return static_cast<std::int32_t>(offset);
}

Operand Routine::add_register(bool is_predicate) {
  predicates.push_back(is_predicate);
  return {Operand::Bank::Register, predicates.size() - 1};
}

Instruction computation(const Operation& operation, const Operands& results, const Operands& sources,
                        ModuleAddr pc) {
  return {.action = Action::Compute,
          .unit = operation.cost.unit,
          .flops = operation.cost.flops,
          .results = results,
          .sources = sources,
          .operation = &operation,
          .pc = pc};
}

Instruction copy_of(Operand to, Operand from, ModuleAddr pc) {
  static const Operation& move = operation_named("mov.b32");
  return computation(move, {to}, {from}, pc);
}

bool is_removable(const Instruction& instruction) {
  switch (instruction.action) {
    case Action::Compute: return instruction.results.front().is_register();
    case Action::ReadSpecial: return true;
    case Action::Load: return !instruction.access.is_volatile;
    default: return false;
  }
}

bool may_conflict(const Instruction& first, const Instruction& second) {
  const MemoryAccess& a = first.access;
  const MemoryAccess& b = second.access;
  if (a.is_volatile && b.is_volatile) return true;
  if ((first.action == Action::Load && second.action == Action::Load) || a.is_read_only || b.is_read_only)
    return false;
  if (a.space != b.space) return a.space == Space::Generic || b.space == Space::Generic;
  if (std::equal(first.sources.begin(), first.sources.begin() + a.address_words(), second.sources.begin()))
    return std::int64_t{a.offset} < std::int64_t{b.offset} + b.size &&
           std::int64_t{b.offset} < std::int64_t{a.offset} + a.size;
  // An offset has its variable's mark, unless that is in the register.
  const std::uint32_t one = shared_variable_of(a.offset);
  const std::uint32_t other = shared_variable_of(b.offset);
  return a.space != Space::Shared || one == other || std::max(one, other) == shared_variable_of(0);
}

bool is_boundary(const Instruction& instruction) {
  switch (instruction.action) {
    case Action::Compute:
    case Action::Load:
    case Action::Store:
    case Action::Atomic: return false;
    case Action::ReadSpecial: return instruction.special >= Special::ActiveMask;
    case Action::Exchange: return instruction.exchange == Exchange::Meet;
    default: return true;
  }
}

}  // namespace pmusim::device
