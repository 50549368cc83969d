#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/system/simulation.h"

namespace pmusim {

// The region of interest: which instructions are simulated in detail rather than fast-forwarded, and how many
// have been.
class RegionOfInterest {
 public:
  RegionOfInterest(const RunLimits& limits, bool has_start_marker)
      : open_(!has_start_marker),
        is_unmarked_(!has_start_marker),
        to_fast_forward_(limits.skip),
        most_instructions_(limits.instructions.value_or(raw(kNever<Cycles>))),
        most_cycles_(Cycles{limits.cycles.value_or(raw(kNever<Cycles>))}) {}

  [[nodiscard]] bool fast_forwarding() const { return !open_ || to_fast_forward_ != 0 || held_; }
  // Holds the start of the region back, while neighbours set themselves up.
  void hold(bool held) { held_ = held; }
  [[nodiscard]] bool is_held() const { return held_; }
  // Whether it is still open only because no start marker was known of.
  [[nodiscard]] bool is_unmarked() const { return is_unmarked_; }
  void set_region(bool open) {
    open_ = open && !given_up_;
    is_unmarked_ = false;
  }
  void give_up() {
    given_up_ = true;
    open_ = false;
  }

  // How many of `wanted` may be fast-forwarded. Only those between the program's own markers count against
  // SimulationOptions::skip.
  [[nodiscard]] std::uint64_t may_fast_forward(std::uint64_t wanted) const {
    return open_ && !held_ ? std::min(wanted, to_fast_forward_) : wanted;
  }
  void count_fast_forwarded(std::uint64_t instructions) {
    progress_.skipped += instructions;
    if (open_ && !held_) to_fast_forward_ -= instructions;
  }

  [[nodiscard]] std::uint64_t instructions_left() const {
    return most_instructions_ - progress_.instructions;
  }
  [[nodiscard]] Cycles cycles_left() const { return most_cycles_ - progress_.cycles; }
  void count(std::uint64_t instructions, Cycles cycles) {
    progress_.instructions += instructions;
    progress_.cycles += std::min(cycles, cycles_left());
  }

  // The GPU has the same limits, on counts of its own. Once it reaches one, the cores have none of that left
  // either.
  void check_device(std::uint64_t instructions, Cycles cycles) {
    if (instructions >= most_instructions_) most_instructions_ = progress_.instructions;
    if (cycles >= most_cycles_) most_cycles_ = progress_.cycles;
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }

 private:
  bool open_;
  bool is_unmarked_;
  bool given_up_ = false;
  bool held_ = false;
  std::uint64_t to_fast_forward_;
  std::uint64_t most_instructions_;
  Cycles most_cycles_;
  Progress progress_;
};

}  // namespace pmusim
