// What the kernel must know of the instruction set, beyond its calls and its signal frame.
#pragma once

#include <elf.h>
#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "models/isa/riscv/extensions.h"
#include "models/isa/riscv/hart.h"
#include "models/isa/riscv/instruction_set.h"

namespace pmusim::target {

using Hart = riscv::Hart;
using riscv::instruction_set;
using riscv::kReturnAddress;
using riscv::kStackPointer;
inline constexpr Register kThreadPointer = 4;

inline constexpr std::uint16_t kElfMachine = EM_RISCV;

// For AT_HWCAP: a bit for each extension of one letter.
inline constexpr std::uint64_t kCapabilities = [] {
  std::uint64_t bits = 0;
  for (const char letter : std::string_view("imafdcv")) bits |= std::uint64_t{1} << (letter - 'a');
  return bits;
}();

// Its entry in /proc/cpuinfo. perf makes its name for the processor of the last three lines.
inline std::string describe_processor(unsigned core) {
  return fmt::format(
      "processor\t: {0}\nhart\t\t: {0}\nisa\t\t: {1}\nmmu\t\t: sv48\n"
      "mvendorid\t: 0x0\nmarchid\t\t: 0x0\nmimpid\t\t: 0x0\n\n",
      core, riscv::kIsaString);
}

// The state in which a program starts, but for its stack and its entry.
inline Hart fresh_hart(Bytes vector_length) {
  Hart hart;
  hart.vectors.register_size = static_cast<unsigned>(vector_length);
  return hart;
}

struct SystemPath {
  std::string_view guest;
  std::string_view host;
};

// The system's libraries are the cross toolchain's. Those of Debian's riscv64 packages, where the host has
// any, come first in the loader's search, and need their own loader.
inline constexpr std::array kSystemPaths{
    SystemPath{"/lib", "/usr/riscv64-linux-gnu/lib"},
    SystemPath{"/usr/riscv64-linux-gnu/lib", "/usr/riscv64-linux-gnu/lib"},
    SystemPath{"/usr/lib/riscv64-linux-gnu", "/usr/lib/riscv64-linux-gnu"},
    SystemPath{"/lib/ld-linux-riscv64-lp64d.so.1", "/usr/lib/riscv64-linux-gnu/ld-linux-riscv64-lp64d.so.1"},
    SystemPath{"/usr/lib/locale", "/usr/lib/locale"},
};

}  // namespace pmusim::target
