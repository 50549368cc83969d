#pragma once

#include <map>
#include <set>
#include <vector>

#include "analysis/run/run.h"

namespace pmusim {

// Time that threads lost to a lock or to uneven work, and the function that they really waited for.
struct WaitedFor {
  Cause cause{};
  ModuleAddr function{};
  double seconds = 0;
};

// Follows each wait through the threads that were themselves waiting.
std::vector<WaitedFor> follow_waits(const Run& run);

// The functions that spend most of their time in spinning.
std::set<ModuleAddr> spinning_functions(const Run& run);

// Of each function that ran, by its start, in seconds.
std::map<ModuleAddr, double> function_times(const Run& run);

}  // namespace pmusim
