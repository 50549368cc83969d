// The state of a launch, of its blocks and of their warps, apart from timing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "models/gpu/isa/kernel.h"
#include "models/gpu/occupancy.h"
#include "models/gpu/paths.h"
#include "models/gpu/spin_detector.h"
#include "models/probe/removal.h"

namespace pmusim {

using SlotMask = std::uint64_t;  // of an SM's warps

struct Grid {
  CommandId id{};
  LaunchShape shape;
  const device::Kernel* kernel = nullptr;
  std::vector<std::byte> arguments;
  DeviceCauses removed;

  std::vector<device::Row> constants;  // once it has started
  std::uint64_t started_blocks = 0;
  std::uint64_t unfinished = 0;     // blocks on SMs, and requests in the memory system
  std::vector<Cycles> atomic_time;  // in each slice of the L2
  Cycles most_atomic_time{};

  [[nodiscard]] Bytes dynamic_shared() const { return shape.shared - kernel->static_shared(); }
};

// Who has come to one of a block's barriers.
struct Arrivals {
  unsigned warps = 0;
  unsigned expected = 0;  // warps; 0 for all that have not exited
  unsigned threads = 0;
  unsigned votes = 0;
  SlotMask waiting = 0;
};

struct Block {
  static constexpr unsigned kBarriers = 16;

  Grid* grid = nullptr;  // null while the record is free
  Dim3 index;
  std::vector<std::byte> shared;
  SlotMask slots = 0;    // of its warps
  unsigned running = 0;  // warps that have not exited
  std::array<Arrivals, kBarriers> barriers;
};

struct Warp {
  // `number` is its place in the block.
  void start(Block& owner, unsigned number);
  // Makes each lane's local memory hold `size` bytes.
  void grow_local(Bytes size);

  [[nodiscard]] const device::Instruction& instruction_at(InstrId id) const { return code[raw(id)]; }
  [[nodiscard]] const device::Instruction& next_instruction() const {
    return instruction_at(paths.current().at);
  }
  device::Row& operator[](device::Operand operand) {
    return (operand.is_register() ? rows.data() : constants)[operand.index()];
  }
  // The value of 64 bits that two operands make in a lane.
  std::uint64_t long_word(const device::Operand* words, unsigned lane) {
    return device::joined((*this)[words[0]][lane], (*this)[words[1]][lane]);
  }
  // Gives the lanes' results one value, of as many words as there are.
  void write(const device::Operands& results, LaneMask lanes, std::uint64_t value);
  // Those of its current path that take part in the instruction.
  LaneMask lanes_for(const device::Instruction& instruction) {
    const LaneMask lanes = paths.current().lanes;
    if (!instruction.guard) return lanes;
    return lanes & (device::lanes_where((*this)[instruction.guard]) ^
                    (instruction.negates_guard ? device::kAllLanes : 0));
  }

  Block* block = nullptr;
  SpinDetector spinning;  // since its lanes were last together
  unsigned first_thread = 0;
  Paths paths;
  const device::Instruction* code = nullptr;  // the grid's, as are the constants
  device::Row* constants = nullptr;
  std::vector<device::Row> rows;
  std::vector<std::byte> local;  // lane by lane
  unsigned sm = 0;
  unsigned slot = 0;
};

// Thrown for what a thread must not do.
struct LaneFault {
  unsigned lane = 0;
  std::string reason;
};

// The same, with its place.
struct KernelFault {
  std::string reason;
  ModuleAddr pc{};
  std::vector<ModuleAddr> callers;
  CommandId launch{};
};

}  // namespace pmusim
