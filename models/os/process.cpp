#include "models/os/process.h"

#include <algorithm>

#include "models/os/kernel.h"

namespace pmusim {

Process::Process(Kernel& its_kernel, Container& its_container, const ProcessPlacement& its_placement)
    : kernel(its_kernel),
      container(its_container),
      files(container.files),
      placement(its_placement),
      drive(kernel.drives[placement.node]),
      id(ProcessId{raw(container.next_thread)}),
      rank(static_cast<unsigned>(container.roots.size())),
      group(number()),
      working_directory(files.first_directory()),
      descriptors(limits[kOpenFilesLimit], number()),
      timers(*this, kernel.seed + (std::uint64_t{raw(id)} << 32)) {
  limits[kStackLimit].soft = raw(kDefaultStackSize);
  limits[kOpenFilesLimit] = {1024, 4096};
  limits[kNicenessLimit] = limits[kRealTimePriorityLimit] = {0, 0};
}

Process::Process(Process& its_parent)
    : Process(its_parent.kernel, its_parent.container, its_parent.placement) {
  parent = &its_parent;
  rank = parent->rank;
  group = parent->group;
  session = parent->session;
  niceness = parent->niceness;
  limits = parent->limits;
  working_directory = parent->working_directory;
  creation_mask = parent->creation_mask;
  dispositions = parent->dispositions;
}

Thread* Process::find_thread(int thread_number) const {
  Thread* found = kernel.threads.find(thread_number);
  return found && found->process.get() == this ? found : nullptr;
}

ResourceUsage Process::usage_at(Time now) const {
  ResourceUsage total = usage_of_exited;
  for (const Thread* thread : threads) total += thread->usage_at(now);
  total.peak_resident = std::max(total.peak_resident, space ? memory().peak_resident() : 0_B);
  return total;
}

void rename_thread(Thread& thread, std::string_view name, Time now) {
  Container& container = thread.process->container;
  thread.name = {};
  name.copy(thread.name.data(), thread.name.size() - 1);
  container.audience.observer.renamed(thread.id, thread.name.data());
  container.announce(&TaskWatcher::renamed, thread, now);
}

}  // namespace pmusim
