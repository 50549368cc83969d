#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "models/os/assignment.h"
#include "models/os/noise.h"
#include "models/os/thread.h"
#include "models/os/waiting_threads.h"

namespace pmusim {

// Keeps the threads, and decides which runs where. Each core has a queue. A thread that becomes runnable goes
// back to its core if that is idle, and else to the least loaded. A core that runs out of threads takes one
// from the longest queue.
class ThreadScheduler {
 public:
  ThreadScheduler(const OsConfig& config, Topology topology, std::uint64_t seed);

  // It joins the process, in the process's memory, as a copy of its parent if it has one.
  Thread& create(const std::shared_ptr<Process>& process, const Thread* parent, Time now);
  Thread& operator[](ThreadId id) { return threads_.at(id); }
  // By the guest's number. Null if there is none, or it is exiting.
  Thread* find(int number);
  [[nodiscard]] const std::map<ThreadId, Thread>& all() const { return threads_; }
  [[nodiscard]] const WaitingThreads& waiting() const { return waiting_; }
  WaitingThreads& waiting() { return waiting_; }
  Thread* current(CoreId core) { return cores_[raw(core)].current; }
  [[nodiscard]] bool is_busy() const { return busy_cores_ != 0; }
  [[nodiscard]] ThreadId thread_for(CoreId id) const;

  // Of all the threads that have run on it.
  [[nodiscard]] ResourceUsage usage_of(CoreId core, Time now) const;

  // These three are for a running thread, and take effect when its core next asks.
  void charge(const Thread& thread, Cycles cycles, Cause cause, std::optional<Event> event = {},
              std::uint32_t count = 1);
  void block(Thread& thread, Wait wait) { waiting_.add(thread, std::move(wait)); }
  void yield(const Thread& thread);

  // `waker` is null for a timer.
  void wake(Thread& thread, const Thread* waker, Time now);
  // Interrupts the thread's core, if it is running, so that the core calls `next`.
  void send_ipi(const Thread& thread);
  // For a thread that waits for a late peer, which has come `now`.
  void await_transfer(Thread& thread, ThreadId culprit, Time now, Time done);
  // It leaves its process at once. If it is running, it lasts until its core has stopped; otherwise it is
  // gone.
  void exit(Thread& thread, Time now);
  void renumber(Thread& thread, ThreadId named_after);
  void set_affinity(Thread& thread, CoreSet affinity);

  Assignment next(CoreId id, Time now);
  [[nodiscard]] Time next_timer() const { return std::min(waiting_.next_deadline(), next_core_timer_); }
  void advance(Time now);
  CoreSet take_ipis() { return std::exchange(ipis_, {}); }
  [[nodiscard]] bool has_ipis() const { return !ipis_.empty(); }
  void set_fast_forwarding(bool fast_forwarding, Time now);
  [[nodiscard]] bool fast_forwarding() const { return fast_forwarding_; }

 private:
  struct RunQueue {
    CoreNoise noise;
    Thread* current = nullptr;
    std::deque<Thread*> queue;
    std::deque<Assignment> work;  // of the kernel, for `current`
    std::optional<Cause> preempted_for;
    Time timer = kNever<Time>;
    ResourceUsage usage;     // its times up to the present turn, and in `waits` the turns
    unsigned residents = 0;  // the threads whose core it is, blocked or not

    [[nodiscard]] std::size_t load() const { return queue.size() + (current ? 1 : 0); }
  };

  [[nodiscard]] CoreId place(const Thread& thread) const;
  void move(Thread& thread, CoreId core);
  void enqueue(Thread& thread);
  Thread* steal(CoreId thief);
  void remove(Thread& thread, Time now);
  void switch_threads(CoreId id, Time now);
  void switch_out(RunQueue& core, Time now);
  void switch_in(CoreId id, Thread& thread, Time now);
  [[nodiscard]] Time slice_end(const RunQueue& core) const;
  void set_timer(RunQueue& core);
  [[nodiscard]] Time expected_idle(CoreId id, Time now) const;

  SchedulerConfig config_;
  Topology topology_;
  std::map<ThreadId, Thread> threads_;
  std::map<int, Thread*> by_number_;  // of those that are not exiting
  unsigned busy_cores_ = 0;
  WaitingThreads waiting_;
  std::vector<RunQueue> cores_;
  CoreSet ipis_;
  Time next_core_timer_ = kNever<Time>;
  bool fast_forwarding_ = false;
};

}  // namespace pmusim
