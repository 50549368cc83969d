#pragma once

#include "models/os/kernel.h"

namespace pmusim {

// Kills the process for the fault of the instruction at the thread's program counter.
void signal_fault(Thread& thread, Outcome outcome, VirtAddr address, Time now);

void kill_if_out_of_memory(Thread& thread, Time now);

}  // namespace pmusim
