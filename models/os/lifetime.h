// How processes stop and end, how their parents hear of it, and when that ends the run.
#pragma once

#include "models/os/process.h"

namespace pmusim {

// These act for a running thread.
void end_process(Thread& thread, const Termination& ending, Time now);
void stop_process(Thread& thread, Signal signal, Time now);
// The steps that exec shares with the end.
void end_other_threads(Thread& thread, Time now);
void leave_memory(Thread& thread, Time now);

void continue_process(Process& process, Time now);

// What wait and SIGCHLD tell of a child.
SignalInfo change_of(const Process& child, ChildChange change);
// Forgets a child that has ended.
void reap(Process& child);

// Once the processes that it began with have ended, a container lasts while another could still write to its
// output, as a pipeline would. `is_stuck` says that none will.
void end_if_over(Container& container, bool is_stuck = false);

// Takes in what has been added to /tmp/perf-PID.map.
void read_jit_map(const Process& process);

}  // namespace pmusim
