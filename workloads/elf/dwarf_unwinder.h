#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "workloads/elf/symbols.h"

namespace pmusim {

// What a sample has kept of a thread.
struct StackDump {
  std::span<const std::uint64_t> registers;  // in the order of Conventions::sampled_registers
  std::span<const std::uint64_t> stack;      // from the stack pointer upwards
};

// Unwinds by the modules' call frame information, with libdw, as the stock perf does on their own machine.
class DwarfUnwinder {
 public:
  using Locate = std::function<ModuleAddr(VirtAddr)>;

  explicit DwarfUnwinder(const Symbols& symbols);
  ~DwarfUnwinder();

  [[nodiscard]] std::size_t register_count() const;
  // The program counter, and then the return addresses as far as the dump and the information reach. `locate`
  // says what lay where in the thread's process.
  std::vector<VirtAddr> frames(const StackDump& dump, const Locate& locate, std::size_t most);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace pmusim
