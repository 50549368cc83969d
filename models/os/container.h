#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "models/base/random.h"
#include "models/os/file_system.h"
#include "models/os/module_registry.h"
#include "models/os/page_sources.h"
#include "models/os/task_watcher.h"
#include "models/probe/thread_observer.h"

namespace pmusim {

// All that is outside the kernel, and hears from a container's processes. It must outlive the kernel.
struct Audience {
  Console& console;
  ThreadObserver& observer;
  ModuleRegistry& modules;
  std::vector<TaskWatcher*> watchers;
};

// A System V segment of shared memory.
struct SharedSegment {
  int key = 0;
  Bytes size{};  // as it was asked for
  std::uint32_t mode = 0;
  int creator = 0;
  std::shared_ptr<SharedMemory> memory;  // null once it is to go with its last mapping
  std::weak_ptr<SharedMemory> mapped;
};

// Processes that see each other and the same files. The program's ranks and their descendants have one, and
// each neighbour another, so that it changes nothing for the program but the time.
struct Container {
  Container(const ProcessOptions& options, Audience its_audience, ThreadId first_thread);

  void fill_with_entropy(std::span<std::byte> bytes);
  void warn_once(const std::string& message);

  template <class... Parameters, class... Arguments>
  void announce(void (TaskWatcher::*news)(Parameters...), const Arguments&... arguments) {
    for (TaskWatcher* watcher : audience.watchers) std::invoke(news, watcher, arguments...);
  }

  Audience audience;
  FileSystem files;
  Random entropy;
  Random layouts;
  ThreadId next_thread;

  std::map<int, std::shared_ptr<Process>> processes;  // by number, until each has been waited for
  std::vector<std::shared_ptr<Process>> roots;        // that the run began with
  unsigned live_threads = 0;
  unsigned live_processes = 0;
  std::map<int, SharedSegment> segments;  // by id
  int segments_made = 0;
  std::vector<std::weak_ptr<Inode>> outputs;  // the run's standard output and error, while any has them open

  std::set<std::string> reported_gaps;  // what the user has been told is not modelled
  std::optional<Termination> termination;
};

}  // namespace pmusim
