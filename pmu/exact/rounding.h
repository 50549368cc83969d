#pragma once

#include <functional>

#include "pmu/exact/truth.h"

namespace pmusim {

// Turns the exact profile's rows into whole cycles, fills in what follows from other counts, and sums the
// total. The stacks of a function, and the threads of a phase, then sum to its instructions exactly.
void round_to_cycles(Truth& truth, unsigned width, const std::function<ModuleAddr(ModuleAddr)>& function_at);

// An account of the profile with all that follows from its counts. Cycles are still in shares.
Counts completed(const Counts& shares, unsigned width);

}  // namespace pmusim
