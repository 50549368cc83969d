#include "models/os/waiting_threads.h"

#include <algorithm>

namespace pmusim {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): each thread here has a wait
Wait& wait_of(Thread& thread) { return *thread.wait; }
const Wait& wait_of(const Thread& thread) { return *thread.wait; }
// NOLINTEND(bugprone-unchecked-optional-access)

Time need_of(const Wait& wait) { return is_polled(wait.kind) ? Time{} : wait.deadline; }

std::vector<Thread*> oldest_first(std::vector<Thread*> threads) {
  std::ranges::sort(threads, {}, [](const Thread* thread) { return wait_of(*thread).ticket; });
  return threads;
}

}  // namespace

void WaitingThreads::add(Thread& thread, Wait wait) {
  wait.ticket = next_ticket_++;
  if (wait.is_over) {
    with_condition_[thread.id] = &thread;
    notified_->insert(thread.id);
  }
  thread.wait = std::move(wait);
  index(thread);
}

void WaitingThreads::remove(Thread& thread) {
  if (!thread.wait) return;
  unindex(thread);
  with_condition_.erase(thread.id);
  thread.wait.reset();
}

void WaitingThreads::amend(Thread& thread, const std::function<void(Wait&)>& change) {
  if (!thread.wait) return;
  unindex(thread);
  change(wait_of(thread));
  index(thread);
}

void WaitingThreads::index(Thread& thread) {
  const Wait& wait = wait_of(thread);
  by_deadline_[{wait.deadline, wait.ticket}] = &thread;
  if (need_of(wait) != kNever<Time>) needs_of_cores_.emplace(thread.core, need_of(wait), wait.ticket);
  if (wait.key.object) by_futex_[{wait.key, wait.ticket}] = &thread;
  next_deadline_ = std::min(next_deadline_, wait.deadline);
}

void WaitingThreads::unindex(const Thread& thread) {
  const Wait& wait = wait_of(thread);
  by_deadline_.erase({wait.deadline, wait.ticket});
  needs_of_cores_.erase({thread.core, need_of(wait), wait.ticket});
  by_futex_.erase({wait.key, wait.ticket});
  next_deadline_ = by_deadline_.empty() ? kNever<Time> : by_deadline_.begin()->first.first;
}

Time WaitingThreads::next_need_of(CoreId core) const {
  const auto first = needs_of_cores_.lower_bound({core, Time{}, 0});
  return first != needs_of_cores_.end() && std::get<CoreId>(*first) == core ? std::get<Time>(*first)
                                                                            : kNever<Time>;
}

std::vector<Thread*> WaitingThreads::due_at(Time now) const {
  std::vector<Thread*> due;
  for (auto entry = by_deadline_.begin(); entry != by_deadline_.end() && entry->first.first <= now; ++entry)
    due.push_back(entry->second);
  return oldest_first(std::move(due));
}

std::vector<Thread*> WaitingThreads::on_futex(const FutexKey& key, std::uint32_t bitset, int most) const {
  std::vector<Thread*> found;
  for (auto entry = by_futex_.lower_bound({key, 0});
       entry != by_futex_.end() && entry->first.first == key && std::ssize(found) < most; ++entry)
    if (has(wait_of(*entry->second).bitset, bitset)) found.push_back(entry->second);
  return found;
}

std::vector<Thread*> WaitingThreads::take_finished() {
  if (notified_->empty()) return {};
  std::vector<Thread*> finished;
  for (const ThreadId id : std::exchange(*notified_, {}))
    if (const auto found = with_condition_.find(id);
        found != with_condition_.end() && wait_of(*found->second).is_over({id, notified_}))
      finished.push_back(found->second);
  return oldest_first(std::move(finished));
}

}  // namespace pmusim
