#pragma once

#include <optional>
#include <span>

#include "models/isa/instruction.h"

namespace pmusim {

// Says which module an address of a process belongs to. This class itself knows only a static program.
class CodeMap {
 public:
  virtual ~CodeMap() = default;

  // For an instruction. The answer holds until CodeTable::remap covers it.
  virtual ModuleAddr place_of(VirtAddr pc) { return find(pc); }
  // The same for any address, and it changes nothing.
  [[nodiscard]] virtual ModuleAddr find(VirtAddr address) const { return unrelocated(address); }
  // The way back. What lies in no module, such as the kernel, keeps its value.
  [[nodiscard]] virtual VirtAddr address_of(ModuleAddr place) const { return VirtAddr{raw(place)}; }

  // For JIT code, which has no symbols yet, returns the start of the instruction's routine.
  virtual std::optional<VirtAddr> note_decoded(const Instruction& /*instruction*/,
                                               std::span<const std::byte> /*encoding*/) {
    return std::nullopt;
  }
  // An instruction that has run has other bytes now.
  virtual void note_rewritten(VirtAddr /*pc*/) {}
};

}  // namespace pmusim
