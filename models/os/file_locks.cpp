#include "models/os/file_locks.h"

#include <algorithm>
#include <utility>

namespace pmusim {

const FileLock* FileLocks::obstacle_to(const FileLock& wanted) const {
  const FileLock* first = nullptr;
  for (const FileLock& lock : held_)
    if (lock.is_flock == wanted.is_flock && !lock.has_owner_of(wanted) &&
        (lock.exclusive || wanted.exclusive) && lock.begin < wanted.end && wanted.begin < lock.end &&
        (!first || lock.begin < first->begin))
      first = &lock;
  return first;
}

// Adjacent locks of one kind become one lock.
void FileLocks::take(FileLock lock) {
  release(lock);
  std::erase_if(held_, [&](const FileLock& other) {
    if (!other.has_owner_of(lock) || other.exclusive != lock.exclusive ||
        (other.end != lock.begin && other.begin != lock.end))
      return false;
    lock.begin = std::min(lock.begin, other.begin);
    lock.end = std::max(lock.end, other.end);
    return true;
  });
  held_.push_back(lock);
}

void FileLocks::release(const FileLock& range) {
  for (const FileLock& lock : std::exchange(held_, {})) {
    const auto keep = [&](Bytes begin, Bytes end) {
      if (begin < end)
        held_.push_back({lock.is_flock, lock.process, lock.opening, lock.exclusive, begin, end});
    };
    if (lock.has_owner_of(range)) {
      waiters.notify_all();
      keep(lock.begin, std::min(lock.end, range.begin));
      keep(std::max(lock.begin, range.end), lock.end);
    } else {
      keep(lock.begin, lock.end);
    }
  }
}

void FileLocks::release_all_of(const OpenFile* opening) {
  if (std::erase_if(held_, [&](const FileLock& lock) { return lock.opening == opening; }) != 0)
    waiters.notify_all();
}

}  // namespace pmusim
