#pragma once

#include <functional>
#include <map>

#include "models/isa/code_map.h"
#include "models/memory/address_space.h"
#include "models/os/jit_code.h"

namespace pmusim {

// Where a module lies in one address space.
struct ModuleLoad {
  VirtAddr begin{};
  VirtAddr end{};
  ModuleId module{};
  Bytes bias{};  // what its addresses have gained since it was linked
};

// The modules of one address space.
class ModuleMap final : public CodeMap {
 public:
  // `replaced` hears of each range of JIT code that has come to another module.
  ModuleMap(const AddressSpace& memory, ModuleRegistry& registry, ProcessId process,
            std::function<void(VirtAddr, Bytes)> replaced)
      : jit(registry, process, std::move(replaced)), memory_(memory), registry_(registry) {}

  void inherit(const ModuleMap& parent);

  // For a mapping that is, or has become, executable. Returns the load that it begins, if it maps an ELF file
  // that was not there yet.
  std::optional<ModuleLoad> note_code(const Mapping& mapping);
  // Null if the address lies in no ELF file's segments, nor between them.
  [[nodiscard]] const ModuleLoad* load_at(VirtAddr address) const;
  // The stretch of one generation of JIT code, if the address lies in one that has run.
  [[nodiscard]] std::optional<ModuleLoad> jit_at(VirtAddr address) const;
  void note_unmapping(VirtAddr begin, Bytes size);

  ModuleAddr place_of(VirtAddr pc) override;
  [[nodiscard]] ModuleAddr find(VirtAddr address) const override;
  [[nodiscard]] VirtAddr address_of(ModuleAddr place) const override;
  std::optional<VirtAddr> note_decoded(const Instruction& instruction,
                                       std::span<const std::byte> encoding) override;
  void note_rewritten(VirtAddr pc) override;

  JitCode jit;

 private:
  [[nodiscard]] bool holds_jit(VirtAddr address) const;

  const AddressSpace& memory_;
  ModuleRegistry& registry_;
  std::map<VirtAddr, ModuleLoad> loads_;  // by their ends
  std::map<ModuleId, Bytes> biases_;      // of each module's latest load
  ModuleId program_ = ModuleId::Program;  // the first, which also stands for the heap and the stacks
};

}  // namespace pmusim
