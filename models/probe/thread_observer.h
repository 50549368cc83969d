// What the operating system announces about its threads.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "models/base/addresses.h"
#include "models/base/ids.h"

namespace pmusim {

// A thread is Running while a core works for it, in user code or in the kernel.
enum class ThreadState : std::uint8_t { Running, Runnable, Blocked, Exited };

// What a thread waits for. In Spin and SpinLock it is not blocked, but spins on a flag or on a lock.
enum class WaitKind : std::uint8_t {
  Futex,
  Sleep,
  Storage,
  Pipe,
  Child,
  Stopped,
  Device,
  LatePeer,
  Transfer,
  Spin,
  SpinLock,
  Count
};

// These depend on the order above.
constexpr bool is_polled(WaitKind kind) { return kind >= WaitKind::Device && kind <= WaitKind::Transfer; }
constexpr bool is_spin(WaitKind kind) { return kind >= WaitKind::Spin; }

struct SentMessage {
  ThreadId sender{};
  ThreadId receiver{};
  Time sent{};
  Time arrived{};
  Bytes size{};
};

class CodeTable;

struct ThreadOrigin {
  ThreadId parent = ThreadId::None;  // None for a thread that the run begins with
  bool is_fork = false;              // so it returns from the calls that its parent is in
};

// The times of one thread's announcements never go back. This class itself ignores them.
class ThreadObserver {
 public:
  virtual ~ThreadObserver() = default;
  // It starts Runnable.
  virtual void created(ThreadId /*thread*/, ThreadOrigin /*origin*/,
                       const std::shared_ptr<const CodeTable>& /*code*/, Time /*now*/) {}
  // It has begun another program.
  virtual void executed(ThreadId /*thread*/, const std::shared_ptr<const CodeTable>& /*code*/) {}
  virtual void renamed(ThreadId /*thread*/, std::string_view /*name*/) {}
  virtual void started_running(ThreadId /*thread*/, CoreId /*core*/, Time /*now*/) {}
  virtual void preempted(ThreadId /*thread*/, Time /*now*/) {}
  virtual void blocked(ThreadId /*thread*/, WaitKind /*kind*/, Time /*now*/) {}
  // `waker` is None if a timer or a device ended the wait.
  virtual void woken(ThreadId /*thread*/, ThreadId /*waker*/, Time /*now*/) {}
  virtual void exited(ThreadId /*thread*/, Time /*now*/) {}
  virtual void sent(const SentMessage& /*message*/) {}
  // A signal's handler has been entered. The two are the stack pointers before and after.
  virtual void entered_handler(ThreadId /*thread*/, VirtAddr /*interrupted*/, VirtAddr /*frame*/) {}
  // The two are the return address and the stack pointer that the handler has restored.
  virtual void left_handler(ThreadId /*thread*/, VirtAddr /*link*/, VirtAddr /*stack_pointer*/) {}
};

}  // namespace pmusim
