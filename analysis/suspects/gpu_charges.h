#pragma once

#include <map>
#include <utility>

#include "analysis/run/run.h"

namespace pmusim {

// Seconds, by cause and function.
using Charges = std::map<std::pair<Cause, ModuleAddr>, double>;

// A kernel's causes overlap, so each is charged the most that its counts say it could cost.
void charge_kernels(const Run& run, Charges& charges);
// The time of copies, launches and waits goes to the functions of the host that asked for them.
void charge_gpu_calls(const Run& run, Charges& charges);

}  // namespace pmusim
