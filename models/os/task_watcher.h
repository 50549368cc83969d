#pragma once

#include "models/os/module_map.h"
#include "models/os/thread.h"

namespace pmusim {

struct Process;

// A core goes from one thread to another. Null stands for idling.
struct ContextSwitch {
  CoreId core{};
  const Thread* from = nullptr;
  const Thread* to = nullptr;
  bool preempts = false;
  Time time{};
};

// Hears what perf calls the side band: all that a reader of samples needs to know which code they are in.
// This class itself ignores it.
class TaskWatcher {
 public:
  virtual ~TaskWatcher() = default;

  // A thread, or the first one of a process. The parent is null for a process that the run starts with.
  virtual void created(const Thread& /*child*/, const Thread* /*parent*/, Time /*now*/) {}
  virtual void renamed(const Thread& /*thread*/, Time /*now*/) {}
  // The thread has the new program's name. The mappings follow.
  virtual void executed(const Thread& /*thread*/, Time /*now*/) {}
  // The thread has made a mapping, or changed one's permissions.
  virtual void mapped(const Thread& /*thread*/, const Mapping& /*mapping*/, Time /*now*/) {}
  virtual void loaded(const Thread& /*thread*/, const ModuleLoad& /*load*/, Time /*now*/) {}
  virtual void switched(const ContextSwitch& /*change*/) {}
  // Its core has done the last work for it.
  virtual void exited(const Thread& /*thread*/, Time /*now*/) {}
  virtual void ended(const Process& /*process*/) {}
};

}  // namespace pmusim
