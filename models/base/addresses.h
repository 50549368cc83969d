// Each kind of address has a type of its own, so none mixes with another by accident.
#pragma once

#include <concepts>
#include <cstdint>

#include "support/units.h"

namespace pmusim {

enum class VirtAddr : std::uint64_t {};
enum class PhysAddr : std::uint64_t {};
enum class LineAddr : std::uint64_t {};    // a physical address over the line size
enum class PageNumber : std::uint64_t {};  // a virtual address over the page size

// A mapped ELF file, or one generation of a process's JIT code.
enum class ModuleId : std::uint16_t { Program = 0 };
inline constexpr std::size_t kMostModules = 0x7fff;

// Code or data, wherever and by whichever process it is mapped: a module in the top 16 bits, and the address
// that the module was linked for. So in a static program it has the value of the virtual address.
enum class ModuleAddr : std::uint64_t {};
inline constexpr unsigned kModuleShift = 48;

constexpr ModuleAddr in_module(ModuleId module, VirtAddr linked) {
  return ModuleAddr{std::uint64_t{raw(module)} << kModuleShift | raw(linked)};
}
constexpr ModuleId module_of(ModuleAddr address) {
  return static_cast<ModuleId>(raw(address) >> kModuleShift);
}
constexpr VirtAddr linked_address(ModuleAddr address) {
  return VirtAddr{raw(address) % (std::uint64_t{1} << kModuleShift)};
}

// For what lies where the first program was linked for it, or in no module.
constexpr ModuleAddr unrelocated(VirtAddr address) {
  return in_module(ModuleId::Program, linked_address(ModuleAddr{raw(address)}));
}

template <class T>
concept ByteAddress = std::same_as<T, VirtAddr> || std::same_as<T, PhysAddr> || std::same_as<T, ModuleAddr>;

template <ByteAddress A>
constexpr A operator+(A address, Bytes offset) {
  return A{raw(address) + raw(offset)};
}
template <ByteAddress A>
constexpr A operator-(A address, Bytes offset) {
  return A{raw(address) - raw(offset)};
}
template <ByteAddress A>
constexpr A& operator+=(A& address, Bytes offset) {
  return address = address + offset;
}
template <ByteAddress A>
constexpr Bytes operator-(A end, A begin) {
  return Bytes{raw(end) - raw(begin)};
}

inline constexpr Bytes kLineSize = 64_B;
inline constexpr Bytes kPageSize = 4_KiB;

constexpr LineAddr line_of(PhysAddr address) { return LineAddr{raw(address) / raw(kLineSize)}; }
constexpr PageNumber page_of(VirtAddr address) { return PageNumber{raw(address) / raw(kPageSize)}; }
constexpr VirtAddr start_of(PageNumber page) { return VirtAddr{raw(page) * raw(kPageSize)}; }

template <ByteAddress A>
constexpr Bytes offset_in(A address, Bytes block) {
  return Bytes{raw(address) % raw(block)};
}

template <class T>
  requires ByteAddress<T> || std::same_as<T, Bytes>
constexpr T round_down(T value, Bytes block) {
  return T{raw(value) / raw(block) * raw(block)};
}

template <class T>
  requires ByteAddress<T> || std::same_as<T, Bytes>
constexpr T round_up(T value, Bytes block) {
  return round_down(value + (block - 1_B), block);
}

}  // namespace pmusim
