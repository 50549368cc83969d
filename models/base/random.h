#pragma once

#include <cstdint>

namespace pmusim {

// Scatters the bits of a value: the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

// Each use of the run's seed has a stream of its own, so that one never shifts another's numbers.
enum class RandomStream : std::uint64_t {
  PagePlacement,
  GuestEntropy,
  SamplerPhase,
  SamplerChoice,
  Test,
  Noise,
  Workload,
  Ticks,
  AddressLayout
};

// The standard's distributions differ between libraries; these numbers are the same on every host.
class Random {
 public:
  constexpr Random(std::uint64_t seed, RandomStream stream)
      : state_(scramble(scramble(seed) + static_cast<std::uint64_t>(stream))) {}

  constexpr std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  constexpr std::uint64_t below(std::uint64_t bound) { return next() % bound; }

 private:
  std::uint64_t state_;
};

}  // namespace pmusim
