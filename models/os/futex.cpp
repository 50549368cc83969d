#include "models/os/futex.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "models/os/call_table.h"
#include "models/os/guest_time.h"
#include "models/os/mapped_memory.h"

namespace pmusim {
namespace {

enum class FutexOperation : std::uint32_t {
  Wait = 0,
  Wake = 1,
  Requeue = 3,
  CompareRequeue = 4,
  WakeOp = 5,
  LockPi = 6,
  UnlockPi = 7,
  TryLockPi = 8,
  WaitBitset = 9,
  WakeBitset = 10,
  LockPi2 = 13
};

// The word of a robust or priority-inheriting mutex.
constexpr std::uint32_t kHasWaiters = 0x8000'0000;
constexpr std::uint32_t kOwnerDied = 0x4000'0000;
constexpr std::uint32_t kOwnerMask = 0x3fff'ffff;

constexpr std::uint32_t kAnyBit = ~std::uint32_t{0};

struct Futex {
  VirtAddr word{};
  FutexKey key;
};

Futex futex_at(const Call& call, VirtAddr word, bool is_private) {
  require(offset_in(word, 4_B) == 0_B, EINVAL);
  const Mapping* mapping = is_private ? nullptr : call.memory().mappings().at(word);
  require(is_private ? word < kUserSpaceEnd : call.memory().locate(word, Access::Read).host != nullptr,
          EFAULT);
  if (!mapping || !mapping->shared) return {word, {&call.memory(), word - kNull, is_private}};
  const Bytes offset = mapping->offset + (word - mapping->begin);
  const MappedFile* file = file_of(*mapping);
  return file ? Futex{word, {&file->contents(), offset}} : Futex{word, {mapping->source.get(), offset}};
}

std::vector<Thread*> waiters_on(const Call& call, const Futex& futex, int most,
                                std::uint32_t bitset = kAnyBit) {
  return call.kernel.threads.waiting().on_futex(futex.key, bitset, most);
}

void wake_waiter(const Call& call, Thread& waiter) {
  call.kernel.threads.wake(waiter, call.thread.state == ThreadState::Running ? &call.thread : nullptr,
                           call.now);
}

// Like Linux, it wakes one even if asked for none.
int wake_futex(const Call& call, const Futex& futex, int most, std::uint32_t bitset = kAnyBit) {
  const std::vector<Thread*> waiters = waiters_on(call, futex, std::max(most, 1), bitset);
  for (Thread* waiter : waiters) wake_waiter(call, *waiter);
  return static_cast<int>(waiters.size());
}

void wait_on(Call& call, const Futex& futex, std::uint32_t bitset, Time deadline, OnSignal on_signal) {
  require(deadline > call.now, ETIMEDOUT);
  call.kernel.threads.block(call.thread, {.kind = WaitKind::Futex,
                                          .deadline = deadline,
                                          .word = futex.word,
                                          .key = futex.key,
                                          .bitset = bitset,
                                          .on_signal = on_signal});
}

int requeue(Call& call, const Futex& from, int to_wake, int to_move, const Futex& to) {
  require(to_wake >= 0 && to_move >= 0, EINVAL);
  int count = to_wake > 0 ? wake_futex(call, from, to_wake) : 0;
  for (Thread* waiter : waiters_on(call, from, to_move)) {
    call.kernel.threads.waiting().amend(*waiter, [&](Wait& wait) {
      wait.word = to.word;
      wait.key = to.key;
    });
    ++count;
  }
  return count;
}

int wake_with_operation(Call& call, const Futex& first, int first_most, const Futex& second, int second_most,
                        std::uint32_t code) {
  const auto field = [code](int shift) { return static_cast<std::int32_t>(code << (20 - shift)) >> 20; };
  const std::int32_t operand = has(code, 1U << 31) ? 1 << (field(12) & 31) : field(12);
  const auto old = call.load<std::int32_t>(second.word);
  const std::array results{operand, static_cast<std::int32_t>(std::int64_t{old} + operand), old | operand,
                           old & ~operand, old ^ operand};
  const std::array verdicts{old == field(0), old != field(0), old<field(0), old <= field(0), old> field(0),
                            old >= field(0)};
  require((code >> 28 & 7) < results.size() && (code >> 24 & 15) < verdicts.size(), ENOSYS);
  call.store(second.word, results[code >> 28 & 7]);
  const int woken = wake_futex(call, first, first_most);
  return woken + (verdicts[code >> 24 & 15] ? wake_futex(call, second, second_most) : 0);
}

// All threads have one priority, so there is none to inherit.
void lock_for_owner(Call& call, const Futex& futex, std::optional<Time> deadline) {
  const auto value = call.load<std::uint32_t>(futex.word);
  const auto owner = static_cast<int>(value & kOwnerMask);
  require(owner != call.thread.number(), EDEADLK);
  if (owner == 0) {
    call.store(futex.word, value | call.thread.number());
    return;
  }
  call.thread_numbered(owner);
  if (!deadline) throw Errno{EAGAIN};
  call.store(futex.word, value | kHasWaiters);
  wait_on(call, futex, kAnyBit, *deadline, OnSignal::Repeat);
}

std::uint32_t hand_over(const Call& call, const Futex& futex) {
  const std::vector<Thread*> waiters = waiters_on(call, futex, 1);
  if (waiters.empty()) return 0;
  wake_waiter(call, *waiters.front());
  return kHasWaiters | waiters.front()->number();
}

constexpr std::uint32_t kPrivateFutex = 128;
constexpr std::uint32_t kOnWallClock = 256;
constexpr std::uint32_t kFutexOperations = 15;
constexpr FlagRules kFutexRules{.modelled = kFutexOperations | kPrivateFutex | kOnWallClock,
                                .unknown = ENOSYS};

int sys_futex(Call& call, VirtAddr word, Flags<kFutexRules> command, Number32 value, VirtAddr timeout,
              VirtAddr second, Number32 third) {
  using enum FutexOperation;
  const auto operation = static_cast<FutexOperation>(command & kFutexOperations);
  require(!has(command, kOnWallClock) || operation == WaitBitset || operation == LockPi2, ENOSYS);
  const auto at = [&](VirtAddr address) { return futex_at(call, address, has(command, kPrivateFutex)); };
  const Futex futex = at(word);
  const ClockKind clock =
      has(command, kOnWallClock) || operation == LockPi ? ClockKind::Wall : ClockKind::SinceBoot;
  const auto count = static_cast<int>(value);
  const auto second_count = static_cast<int>(raw(timeout));
  const std::uint32_t bitset = operation == WaitBitset || operation == WakeBitset ? third.value : kAnyBit;
  require(bitset != 0, EINVAL);

  switch (operation) {
    case Wait:
    case WaitBitset: {
      const Time deadline =
          operation == Wait ? load_timeout(call, timeout) : load_deadline(call, timeout, clock);
      require(call.load<std::uint32_t>(word) == value, EAGAIN);
      wait_on(call, futex, bitset, deadline, timeout == kNull ? OnSignal::Restart : OnSignal::Fail);
      return 0;
    }
    case Wake:
    case WakeBitset: return wake_futex(call, futex, count, bitset);
    case CompareRequeue: require(call.load<std::uint32_t>(word) == third, EAGAIN); [[fallthrough]];
    case Requeue: return requeue(call, futex, count, second_count, at(second));
    case WakeOp: return wake_with_operation(call, futex, count, at(second), second_count, third);
    case LockPi:
    case LockPi2: lock_for_owner(call, futex, load_deadline(call, timeout, clock)); return 0;
    case TryLockPi: lock_for_owner(call, futex, std::nullopt); return 0;
    case UnlockPi:
      require(std::cmp_equal(call.load<std::uint32_t>(word) & kOwnerMask, call.thread.number()), EPERM);
      call.store(word, hand_over(call, futex));
      return 0;
  }
  call.not_modelled(fmt::format("operation {}", raw(operation)), ENOSYS);
}

// Bit 0 of a link says that the mutex inherits priority.
void release_robust_mutex(Call& call, std::uint64_t link, Bytes word_offset) {
  const VirtAddr word = VirtAddr{link & ~std::uint64_t{1}} + word_offset;
  const auto value = call.load<std::uint32_t>(word);
  if (std::cmp_not_equal(value & kOwnerMask, call.thread.number())) return;
  const std::uint32_t heir = hand_over(call, futex_at(call, word, false));
  call.store(word, kOwnerDied | (has(link, 1) ? heir : value & kHasWaiters));
}

void release_robust_mutexes(Call& call) {
  struct Head {
    std::uint64_t first;
    Bytes word_offset;
    std::uint64_t pending;
  };
  constexpr int kLongestList = 2048;  // as on Linux
  const auto head = call.load<Head>(call.thread.robust_list);
  std::uint64_t link = head.first;
  for (int seen = 0; seen < kLongestList && link != raw(call.thread.robust_list); ++seen) {
    const auto next = call.load<std::uint64_t>(VirtAddr{link & ~std::uint64_t{1}});
    release_robust_mutex(call, std::exchange(link, next), head.word_offset);
  }
  if (head.pending != 0) release_robust_mutex(call, head.pending, head.word_offset);
}

}  // namespace

void release_futexes(Call& call) {
  try {
    if (call.thread.robust_list != kNull) release_robust_mutexes(call);
  } catch (const Errno&) {  // NOLINT(bugprone-empty-catch): a broken list ends the walk, as on Linux
  }
  const VirtAddr word = call.thread.cleared_on_exit;
  if (word != kNull && call.memory().write(word, std::array<std::byte, 4>{}) && offset_in(word, 4_B) == 0_B)
    wake_futex(call, futex_at(call, word, false), 1);
}

std::vector<SystemCall> futex_calls() { return {{"futex", serve<sys_futex>()}}; }

}  // namespace pmusim
