#pragma once

#include "models/os/kernel.h"

namespace pmusim {

// Ends the container if none of its threads can ever run again, or if the thread that has just come to wait
// closes a circle of mutexes and joins. Ranks that wait for each other's messages are left to their driver.
void stop_if_deadlocked(Kernel& kernel, Container& container, const Thread* latest);

// Whether all its threads wait, and no timer can wake one.
bool is_stuck(const Kernel& kernel, const Container& container);

}  // namespace pmusim
