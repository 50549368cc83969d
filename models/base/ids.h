#pragma once

#include <bit>
#include <cstdint>

#include "models/base/bits.h"
#include "support/units.h"

namespace pmusim {

enum class CoreId : std::uint8_t {};                                   // numbered socket by socket
enum class ThreadId : std::uint32_t { Main = 0, None = 0xffff'ffff };  // in order of creation, never reused

// A process is known by the thread that it began with.
enum class ProcessId : std::uint32_t { First = 0, None = 0xffff'ffff };

// The guest, and perf, number threads and processes from here.
inline constexpr int kFirstTaskNumber = 1000;
constexpr int number_of(ThreadId thread) { return kFirstTaskNumber + static_cast<int>(thread); }
constexpr int number_of(ProcessId process) { return kFirstTaskNumber + static_cast<int>(process); }

inline constexpr unsigned kMostCores = 64;

class CoreSet {
 public:
  struct Iterator {
    std::uint64_t bits;

    CoreId operator*() const { return static_cast<CoreId>(std::countr_zero(bits)); }
    void operator++() { bits &= bits - 1; }
    bool operator==(const Iterator&) const = default;
  };

  constexpr CoreSet() = default;
  explicit constexpr CoreSet(std::uint64_t bits) : bits_(bits) {}
  static constexpr CoreSet only(CoreId core) { return CoreSet(std::uint64_t{1} << raw(core)); }
  static constexpr CoreSet first(unsigned count) {
    return CoreSet(count == kMostCores ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1);
  }

  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool several() const { return (bits_ & (bits_ - 1)) != 0; }
  [[nodiscard]] constexpr unsigned size() const { return count_bits(bits_); }
  [[nodiscard]] constexpr bool contains(CoreId core) const { return (bits_ >> raw(core) & 1) != 0; }
  [[nodiscard]] constexpr CoreSet without(CoreId core) const { return CoreSet(bits_ & ~only(core).bits_); }
  constexpr void insert(CoreId core) { bits_ |= only(core).bits_; }
  constexpr void erase(CoreId core) { *this = without(core); }

  constexpr CoreSet operator|(CoreSet other) const { return CoreSet(bits_ | other.bits_); }
  constexpr CoreSet operator&(CoreSet other) const { return CoreSet(bits_ & other.bits_); }
  bool operator==(const CoreSet&) const = default;

  // In core order, over the members at the time of the call.
  [[nodiscard]] Iterator begin() const { return {bits_}; }
  [[nodiscard]] static Iterator end() { return {0}; }

 private:
  std::uint64_t bits_ = 0;
};

// Each socket has an equal share of the cores, and is one NUMA node.
struct Topology {
  unsigned cores = 1;
  unsigned sockets = 1;

  [[nodiscard]] constexpr unsigned cores_per_socket() const { return cores / sockets; }
  [[nodiscard]] constexpr unsigned socket_of(CoreId core) const { return raw(core) / cores_per_socket(); }
};

}  // namespace pmusim
