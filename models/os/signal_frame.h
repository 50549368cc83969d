// What a signal handler finds on its stack.
#pragma once

#include "models/os/call.h"

namespace pmusim {

// Saves the thread's state there, and points the thread at the handler. False if the stack has no room.
bool enter_handler(Thread& thread, const SignalInfo& info);
// Restores what the handler has left there.
void leave_handler(Call& call);

// With the flags that sigaltstack reports.
Thread::AlternateStack alternate_stack_of(const Thread& thread);
// Returns 0, or the error of sigaltstack.
int set_alternate_stack(Thread& thread, const Thread::AlternateStack& stack);

}  // namespace pmusim
