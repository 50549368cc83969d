#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "models/os/container.h"
#include "models/os/descriptors.h"
#include "models/os/drive.h"
#include "models/os/missing_libraries.h"
#include "models/os/timers.h"
#include "models/os/user_space.h"
#include "models/os/wait_queue.h"

namespace pmusim {

inline constexpr std::size_t kStackLimit = 3;
inline constexpr std::size_t kProcessesLimit = 6;
inline constexpr std::size_t kOpenFilesLimit = 7;
inline constexpr std::size_t kNicenessLimit = 13;
inline constexpr std::size_t kRealTimePriorityLimit = 14;
inline constexpr std::size_t kLimitCount = 16;

struct Kernel;

// What has become of a child, numbered as in SIGCHLD's si_code.
enum class ChildChange : std::uint8_t { None = 0, Exited = 1, Killed = 2, Stopped = 5, Continued = 6 };

// What a process's threads share.
struct Process : std::enable_shared_from_this<Process> {
  // One that the run begins with. It has no thread, memory or open file yet, and nor has a child.
  Process(Kernel& its_kernel, Container& its_container, const ProcessPlacement& its_placement);
  explicit Process(Process& its_parent);

  [[nodiscard]] int number() const { return number_of(id); }
  [[nodiscard]] bool is_root() const { return container.roots[rank].get() == this; }
  [[nodiscard]] AddressSpace& memory() const { return space->memory; }
  Disposition& disposition(Signal signal) { return dispositions[raw(signal) - 1]; }
  // Null once it has ended. Linux offers a process's signal to this one first.
  [[nodiscard]] Thread* first_thread() const { return threads.empty() ? nullptr : threads.front(); }
  // Null unless it is one of its own.
  [[nodiscard]] Thread* find_thread(int thread_number) const;
  [[nodiscard]] ResourceUsage usage_at(Time now) const;

  Kernel& kernel;
  Container& container;
  FileSystem& files;
  ProcessPlacement placement;
  Drive& drive;

  ProcessId id;
  unsigned rank;              // of the root that it descends from
  Process* parent = nullptr;  // null for a root, and for an orphan
  std::map<int, std::shared_ptr<Process>> children;
  std::set<int> changed_children;  // those with something unreported
  int group;
  int session = 1;  // as if a shell had started each root as a job
  Time started{};

  std::vector<Thread*> threads;      // that are not exiting, oldest first
  std::shared_ptr<UserSpace> space;  // null once it has ended
  std::array<linux_abi::Limit, kLimitCount> limits;
  std::shared_ptr<Directory> working_directory;
  std::uint32_t creation_mask = 022;
  Descriptors descriptors;
  Timers timers;
  std::array<Disposition, kLastSignal> dispositions;
  PendingSignals pending_signals;  // that every thread blocks
  MissingLibraries missing_libraries;

  bool has_executed = false;
  bool adopts_orphans = false;  // among its descendants
  int niceness = 0;
  bool holds_up_parent = false;  // after vfork
  Signal stopped_by = Signal::None;
  Signal exit_signal = Signal::None;  // that its parent gets
  Signal orphan_signal = Signal::None;
  ChildChange unreported = ChildChange::None;
  std::uint64_t child_changes = 0;  // counts them, for those that wait
  WaitQueue waiters;                // for a child's change, to be continued, or for its vfork to end

  std::array<char, 16> last_name{};
  ResourceUsage usage_of_exited;
  ResourceUsage usage_of_children;  // that it has waited for
  int main_status = 0;
  std::optional<Termination> termination;
};

void rename_thread(Thread& thread, std::string_view name, Time now);

}  // namespace pmusim
