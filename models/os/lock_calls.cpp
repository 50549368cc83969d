// Advisory locks on files, which hold between openings, threads and processes.
#include "models/os/lock_calls.h"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "models/os/call_table.h"

namespace pmusim {
namespace {

// struct flock.
struct LockedRange {
  enum Type : std::uint16_t { Shared, Exclusive, Unlocked };

  Type type;
  std::uint16_t whence;
  std::uint32_t padding;
  std::int64_t start;
  std::int64_t length;  // 0 for all that follows, and negative for what comes before
  std::int32_t process;
  std::uint32_t end_padding;
};

void acquire(Call& call, int descriptor, const FileLock& lock, bool waits) {
  const std::shared_ptr<OpenFile> file = call.process.descriptors.slot(descriptor).file;
  if (file->inode->locks.obstacle_to(lock)) {
    require(waits, EAGAIN);
    throw WouldBlock{{.kind = WaitKind::Futex,
                      .is_over = file->inode->locks.waiters.until(
                          [file, lock] { return file->inode->locks.obstacle_to(lock) == nullptr; }),
                      .awaited = "a lock on a file"}};
  }
  file->inode->locks.take(lock);
}

void set_bounds(FileLock& lock, const LockedRange& range, const OpenFile& file) {
  const std::array origins{0_B, file.position, file.inode->size()};
  require(range.whence < origins.size(), EINVAL);
  std::int64_t start = 0;
  std::int64_t last = 0;
  require(!__builtin_add_overflow(raw(origins[range.whence]), range.start, &start), EOVERFLOW);
  require(start >= 0 && (range.length >= 0 || start + range.length >= 0), EINVAL);
  require(range.length <= 0 || !__builtin_add_overflow(start, range.length - 1, &last), EOVERFLOW);
  lock.begin = Bytes(start + std::min<std::int64_t>(range.length, 0));
  if (range.length != 0) lock.end = range.length < 0 ? Bytes(start) : Bytes(last) + 1_B;
}

LockedRange describe_lock(const FileLock& lock) {
  return {.type = lock.exclusive ? LockedRange::Exclusive : LockedRange::Shared,
          .start = static_cast<std::int64_t>(lock.begin),
          .length = lock.end >= kNever<Bytes> ? 0 : static_cast<std::int64_t>(lock.end - lock.begin),
          .process = lock.opening ? -1 : lock.process};
}

constexpr std::uint32_t kLockShared = 1;
constexpr std::uint32_t kLockExclusive = 2;
constexpr std::uint32_t kLockWithoutWait = 4;
constexpr std::uint32_t kUnlock = 8;
constexpr FlagRules kFlockRules{.modelled = kLockShared | kLockExclusive | kLockWithoutWait | kUnlock};

// As on Linux, a change of kind gives the old lock up first.
void sys_flock(Call& call, int descriptor, Flags<kFlockRules> flags) {
  const std::uint32_t operation = flags & ~kLockWithoutWait;
  require(operation == kLockShared || operation == kLockExclusive || operation == kUnlock, EINVAL);
  const OpenFile& file = call.process.descriptors[descriptor];
  const FileLock lock{true, 0, &file, operation == kLockExclusive};
  file.inode->locks.release(lock);
  if (operation != kUnlock) acquire(call, descriptor, lock, !has(flags, kLockWithoutWait));
}

}  // namespace

void lock_range(Call& call, int descriptor, LockRequest request, LockOwner owner, VirtAddr address) {
  const OpenFile& file = call.process.descriptors[descriptor];
  auto range = call.load<LockedRange>(address);
  FileLock lock{false, owner == LockOwner::Process ? call.process.number() : 0,
                owner == LockOwner::Opening ? &file : nullptr, range.type == LockedRange::Exclusive};
  set_bounds(lock, range, file);
  require(range.type <= (request == LockRequest::Query ? LockedRange::Exclusive : LockedRange::Unlocked),
          EINVAL);
  require(owner == LockOwner::Process || range.process == 0, EINVAL);
  if (request == LockRequest::Query) {
    const FileLock* obstacle = file.inode->locks.obstacle_to(lock);
    range.type = LockedRange::Unlocked;
    call.store(address, obstacle ? describe_lock(*obstacle) : range);
  } else if (range.type == LockedRange::Unlocked) {
    file.inode->locks.release(lock);
  } else {
    require(lock.exclusive ? file.writable() : file.readable(), EBADF);
    acquire(call, descriptor, lock, request == LockRequest::Await);
  }
}

std::vector<SystemCall> lock_calls() { return {{"flock", serve<sys_flock>()}}; }

}  // namespace pmusim
