#pragma once

#include <vector>

#include "models/os/wait_queue.h"
#include "support/units.h"

namespace pmusim {

class OpenFile;

// An advisory lock. Those of flock never conflict with those of fcntl.
struct FileLock {
  bool is_flock = false;
  int process = 0;
  const OpenFile* opening = nullptr;  // its owner; null if that is the process
  bool exclusive = false;
  Bytes begin{};
  Bytes end = kNever<Bytes>;

  [[nodiscard]] bool has_owner_of(const FileLock& other) const {
    return is_flock == other.is_flock && process == other.process && opening == other.opening;
  }
};

// The locks on one file.
class FileLocks {
 public:
  // Null if none stands in its way.
  [[nodiscard]] const FileLock* obstacle_to(const FileLock& wanted) const;
  // These replace what the same owner holds of the range.
  void take(FileLock lock);
  void release(const FileLock& range);

  void release_all_of(const OpenFile* opening);

  WaitQueue waiters;

 private:
  std::vector<FileLock> held_;
};

}  // namespace pmusim
