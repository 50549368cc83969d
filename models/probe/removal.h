// How `why` asks the models to leave out a cause. Each rerun with a removal is one point of a causal profile.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/base/addresses.h"
#include "models/probe/cause.h"

namespace pmusim {

// A set among the 32 causes from `First` on.
template <Cause First>
class CauseBits {
 public:
  constexpr CauseBits() = default;
  constexpr CauseBits(std::initializer_list<Cause> causes) {
    for (const Cause cause : causes) bits_ |= 1U << (raw(cause) - raw(First));
  }

  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool has(Cause cause) const {
    return (bits_ >> (raw(cause) - raw(First)) & 1) != 0;
  }
  [[nodiscard]] constexpr bool has_any(CauseBits others) const { return (bits_ & others.bits_) != 0; }
  constexpr void operator|=(CauseBits others) { bits_ |= others.bits_; }

 private:
  std::uint32_t bits_ = 0;
};

using CauseSet = CauseBits<Cause::Base>;
using DeviceCauses = CauseBits<Cause::GpuDivergence>;

inline constexpr CauseSet kSharing{Cause::FalseSharing, Cause::TrueSharing};

// Some of a program's code, as sorted ranges of addresses.
struct CodeRanges {
  std::vector<std::pair<ModuleAddr, ModuleAddr>> ranges;

  [[nodiscard]] bool contains(ModuleAddr address) const {
    return std::ranges::any_of(
        ranges, [address](const auto& range) { return range.first <= address && address < range.second; });
  }
  bool operator==(const CodeRanges&) const = default;
};

// Removes the delays of some causes from some code. With `base` among them, it is a virtual speed-up instead:
// the core's clock runs `faster` times as fast while that code is the oldest in flight, and all but one in
// `faster` of its misses past the L2 cost nothing.
struct Removal {
  CauseSet causes;
  CodeRanges code;
  double faster = 1;
  DeviceCauses on_device;  // for a kernel that starts in the code, or a call to the driver from it
};

// A run's removals. Each decoded instruction has a mask, with a bit for each that covers it.
class Removals {
 public:
  static constexpr std::size_t kMost = 8;

  Removals() = default;
  explicit Removals(std::vector<Removal> all) : all_(std::move(all)) {
    for (std::size_t mask = 0; mask < by_mask_.size(); ++mask) {
      for (std::size_t index = 0; index < all_.size(); ++index) {
        if ((mask >> index & 1) == 0) continue;
        const Removal& removal = all_[index];
        by_mask_[mask] |= removal.causes.has(Cause::Base) ? CauseSet{Cause::Base} : removal.causes;
      }
    }
  }

  [[nodiscard]] bool empty() const { return all_.empty(); }

  [[nodiscard]] std::uint8_t mask_at(ModuleAddr address) const {
    unsigned mask = 0;
    for (std::size_t index = 0; index < all_.size(); ++index)
      mask |= (all_[index].code.contains(address) ? 1U : 0U) << index;
    return static_cast<std::uint8_t>(mask);
  }

  [[nodiscard]] CauseSet causes_in(std::uint8_t mask) const { return by_mask_[mask]; }

  [[nodiscard]] DeviceCauses on_device_at(ModuleAddr address) const {
    DeviceCauses causes;
    for (const Removal& removal : all_)
      if (removal.code.contains(address)) causes |= removal.on_device;
    return causes;
  }

  [[nodiscard]] double speed_in(std::uint8_t mask) const {
    double speed = 1;
    for (std::size_t index = 0; index < all_.size(); ++index)
      if ((mask >> index & 1) != 0) speed *= all_[index].faster;
    return speed;
  }

  [[nodiscard]] bool mention(Cause cause) const {
    return std::ranges::any_of(all_, [cause](const Removal& removal) { return removal.causes.has(cause); });
  }

 private:
  std::vector<Removal> all_;
  std::array<CauseSet, 1 << kMost> by_mask_{};
};

}  // namespace pmusim
