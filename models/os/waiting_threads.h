#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "models/os/thread.h"

namespace pmusim {

// The threads that have a wait, by each thing that can end one. Lists of them come oldest first.
class WaitingThreads {
 public:
  void add(Thread& thread, Wait wait);
  void remove(Thread& thread);
  // The only way to change a wait, since the indices must follow. The thread keeps its place in line.
  void amend(Thread& thread, const std::function<void(Wait&)>& change);

  [[nodiscard]] std::size_t size() const { return by_deadline_.size(); }
  [[nodiscard]] auto by_deadline() const { return std::views::values(by_deadline_); }
  [[nodiscard]] Time next_deadline() const { return next_deadline_; }
  // When the first of a core's threads will want it again. One that polls wants it all along.
  [[nodiscard]] Time next_need_of(CoreId core) const;
  [[nodiscard]] std::vector<Thread*> due_at(Time now) const;
  [[nodiscard]] std::vector<Thread*> on_futex(const FutexKey& key, std::uint32_t bitset, int most) const;
  // Asks those that are new or have been notified, and returns those whose wait is over.
  std::vector<Thread*> take_finished();

 private:
  void index(Thread& thread);
  void unindex(const Thread& thread);

  std::uint64_t next_ticket_ = 0;
  Time next_deadline_ = kNever<Time>;
  std::map<std::pair<Time, std::uint64_t>, Thread*> by_deadline_;
  std::set<std::tuple<CoreId, Time, std::uint64_t>> needs_of_cores_;
  std::map<std::pair<FutexKey, std::uint64_t>, Thread*> by_futex_;
  std::map<ThreadId, Thread*> with_condition_;
  std::shared_ptr<std::set<ThreadId>> notified_ = std::make_shared<std::set<ThreadId>>();
};

}  // namespace pmusim
