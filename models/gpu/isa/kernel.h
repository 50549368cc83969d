#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "models/gpu/isa/instruction.h"

namespace pmusim::device {

// Where an operand of the constant bank gets its value, as a launch starts.
struct Constant {
  enum class Kind : std::uint8_t {
    Immediate,
    Parameter,  // `value` is an offset among the arguments
    Memory,     // the address of a word of a __constant__ variable
    BlockSize,  // 0, 1 or 2 for x, y or z
    GridSize,
    DynamicShared,
    SmCount,
  };

  Kind kind{};
  std::uint64_t value = 0;

  auto operator<=>(const Constant&) const = default;
};

// A part of a block's shared memory, or of a kernel's arguments.
struct Span {
  Bytes offset{};
  Bytes size{};
};

// The generic addresses of a thread's shared and local memory have these high words.
inline constexpr std::uint32_t kSharedWindow = 0x0100'0000;
inline constexpr std::uint32_t kLocalWindow = 0x0200'0000;

inline constexpr Bytes kMostLocal = 512_KiB;  // for a thread, as on a V100

// The upper bits of an address in shared memory say which variable it was derived from, so that an index
// that strays into a neighbour is caught. The lower ones are the place in the block's memory.
inline constexpr unsigned kSharedPlaceBits = 22;

constexpr std::uint32_t shared_address(std::size_t variable, Bytes place) {
  return static_cast<std::uint32_t>(((variable + 1) << kSharedPlaceBits) + raw(place));
}
// Rounded, since an address may lie before its variable. It is huge for one that comes from none.
constexpr std::uint32_t shared_variable_of(std::uint32_t address) {
  return ((address + (1U << (kSharedPlaceBits - 1))) >> kSharedPlaceBits) - 1;
}

// A kernel, ready to run, with every function that it may call. It starts at its first instruction.
struct Kernel {
  std::string symbol;
  ModuleAddr address{};
  std::vector<Instruction> code;
  std::vector<Constant> constants;
  std::map<ModuleAddr, InstrId> entries;  // for indirect calls
  std::vector<std::string> messages;

  std::vector<Span> parameters;
  std::vector<Span> shared;  // the last is the dynamic part, which a launch gives its size
  unsigned rows = 0;         // that a warp needs of the simulator
  unsigned registers = 0;    // that a thread needs of its SM
  Bytes local{};             // of a thread, apart from its stack
  Bytes spilled{};           // of that and of the stack's frames, for spilt registers
  bool has_stack = false;    // for functions that may call themselves
  unsigned most_threads = 0;

  [[nodiscard]] const Instruction& operator[](InstrId id) const { return code[raw(id)]; }
  [[nodiscard]] Bytes static_shared() const { return shared.back().offset; }
  [[nodiscard]] Bytes parameter_size() const {
    return parameters.empty() ? 0_B : parameters.back().offset + parameters.back().size;
  }
};

}  // namespace pmusim::device
