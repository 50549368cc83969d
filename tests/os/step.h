// One instruction on the functional model alone.
#pragma once

#include "models/os/operating_system.h"

namespace pmusim::test {

// Returns whether the core had anything to do.
inline bool step(OperatingSystem& os, CoreId core, Time now) {
  const Assignment assignment = os.next(core, now);
  if (assignment.kind == Assignment::Kind::Idle || os.termination()) return false;
  const ThreadView thread = os.view_of(assignment.thread);
  FaultMeter faults(*thread.memory);
  faults.resume();
  Effect effect{};
  VectorWork work;
  const Outcome outcome =
      thread.code.isa().step(thread.hart, thread.code.at(thread.hart.pc), *thread.memory, effect, work);
  if (outcome == Outcome::SystemCall)
    os.system_call(core, now);
  else if (outcome == Outcome::SyncCode)
    thread.code.synchronise();
  else if (is_fault(outcome))  // the other traps are a core's business
    os.fault(core, outcome, effect.address, now);
  os.page_faults(core, faults.take(), now);
  return true;
}

}  // namespace pmusim::test
