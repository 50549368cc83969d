#pragma once

#include <concepts>
#include <memory>
#include <set>
#include <utility>

#include "models/base/ids.h"

namespace pmusim {

// A blocked thread, as whatever it waits for knows it.
struct Waiter {
  // Has the kernel ask, at its next chance, whether the thread's wait is over. It need not be.
  void notify() const { notified->insert(thread); }

  ThreadId thread{};
  std::shared_ptr<std::set<ThreadId>> notified;  // shared, since files still close as the kernel is destroyed
};

// The threads that wait for one thing to change, so that a system call need not look at all who wait.
class WaitQueue {
 public:
  // For the next change only.
  void add(const Waiter& waiter) {
    threads_.insert(waiter.thread);
    notified_ = waiter.notified;
  }

  // For `Wait::is_over`, where only this queue's changes can make `holds` true. The queue must outlive the
  // wait.
  auto until(std::predicate auto holds) {
    return [this, holds = std::move(holds)](const Waiter& waiter) {
      add(waiter);
      return holds();
    };
  }

  void notify_all() {
    if (!threads_.empty()) notified_->merge(std::exchange(threads_, {}));
  }

 private:
  std::set<ThreadId> threads_;
  std::shared_ptr<std::set<ThreadId>> notified_;
};

}  // namespace pmusim
