#pragma once

#include <unordered_map>
#include <vector>

#include "pmu/exact/observer.h"
#include "pmu/exact/occurrences.h"

namespace pmusim {

// Counts one event by instruction and call stack together, which costs more than either alone.
class StackCells : public Observer {
 public:
  StackCells(Event event, const ExactProfile& profile) : event_(event), profile_(profile) {}

  void observe(const Batch& batch, const Trail& trail) override;
  // Rounds them so that they sum to each instruction's count.
  void add_to(Truth& truth) const;

 private:
  // An instruction mostly runs under the same stack as last time.
  struct Recent {
    StackId stack = StackId::None;
    std::uint64_t* shares = nullptr;
  };

  struct OpenCell {
    PhaseId phase{};
    ModuleAddr address{};
    StackId stack = StackId::None;
    std::uint64_t shares = 0;
  };

  // Once the cells' records would fill this much of a perf.data file, further pairs of instruction and stack
  // count for the instruction alone.
  static constexpr Bytes kMostRecorded = 256_MiB;

  std::uint64_t& shares_at(Site site);

  Event event_;
  const ExactProfile& profile_;
  std::vector<Occurrence> occurrences_;
  std::vector<Recent> recent_;
  Bytes recorded_{};
  std::unordered_map<std::uint64_t, OpenCell> cells_;  // by instruction in the high half, stack in the low
};

}  // namespace pmusim
