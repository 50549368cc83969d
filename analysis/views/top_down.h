#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/run/run.h"
#include "pmu/exact/timeline.h"

namespace pmusim {

// A node of the tree, in the order of a walk. A share is of all slots.
struct TopDownRow {
  std::string name;  // dotted, as in toplev
  unsigned level = 1;
  double share = 0;
  std::optional<double> multiplexed;  // none if one of its events was never counted
  bool dominant = false;
};

std::vector<TopDownRow> top_down(const Gauges& gauges);

// At most one of the last two.
struct TopDownScope {
  std::optional<PhaseId> phase;
  std::optional<ThreadId> thread;
  std::vector<ModuleAddr> functions;
};

std::vector<TopDownRow> top_down(const Run& run, const Timeline& timeline, const TopDownScope& scope);

// The deepest dominant node.
const TopDownRow& bottleneck_of(const std::vector<TopDownRow>& rows);

}  // namespace pmusim
