// Calls on which of a mapping's pages are in memory.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/os/call_table.h"
#include "models/os/mapped_memory.h"

namespace pmusim {
namespace {

enum class MemoryAdvice : std::uint32_t {
  Normal = 0,
  Random = 1,
  Sequential = 2,
  WillNeed = 3,
  DontNeed = 4,
  Free = 8,
  Remove = 9,
  DontFork = 10,
  DoFork = 11,
  Mergeable = 12,
  Unmergeable = 13,
  HugePages = 14,
  NoHugePages = 15,
  DontDump = 16,
  DoDump = 17,
  WipeOnFork = 18,
  KeepOnFork = 19,
  Cold = 20,
  PageOut = 21,
  PopulateRead = 22,
  PopulateWrite = 23,
  DontNeedLocked = 24,
  Collapse = 25,
};

constexpr bool is_valid(MemoryAdvice advice) {
  return advice <= MemoryAdvice::DontNeed ||
         (advice >= MemoryAdvice::Free && advice <= MemoryAdvice::Collapse);
}

void discard_pages(Process& process, const Mapping& part) {
  const Bytes size = part.end - part.begin;
  remap(process, part.begin, size, [&] { process.memory().discard(part.begin, size); });
}

void remove_contents(Process& process, const Mapping& part) {
  const MappedFile* file = file_of(part);
  auto* memory = dynamic_cast<SharedMemory*>(part.source.get());
  require(file != nullptr || memory != nullptr, EINVAL);
  require(part.shared && part.source->may_be_written(), EACCES);
  discard_pages(process, part);
  if (file) file->contents().zero(part.offset, part.end - part.begin);
  if (memory) memory->zero(part.offset, part.end - part.begin);
}

void advise_part(Call& call, const Mapping& part, MemoryAdvice advice) {
  using enum MemoryAdvice;
  Process& process = call.process;
  const Bytes size = part.end - part.begin;
  const auto set = [&](auto PageAdvice::* field, auto value) {
    process.memory().advise(part.begin, size, [&](PageAdvice& each) { each.*field = value; });
  };
  const bool gives_pages_up =
      advice == DontNeed || advice == Free || advice == Remove || advice == Cold || advice == PageOut;
  require(!gives_pages_up || part.advice.lock == PageLock::None, EINVAL);
  switch (advice) {
    case Normal: set(&PageAdvice::pattern, ReadPattern::Normal); break;
    case Random: set(&PageAdvice::pattern, ReadPattern::Random); break;
    case Sequential: set(&PageAdvice::pattern, ReadPattern::Sequential); break;
    case HugePages:
    case NoHugePages: set(&PageAdvice::huge, advice == HugePages); break;
    case DontNeed:
    case DontNeedLocked: discard_pages(process, part); break;
    case Remove: remove_contents(process, part); break;
    case PopulateRead:
    case PopulateWrite:
      require(part.permissions.allow(advice == PopulateRead ? Access::Read : Access::Write), EINVAL);
      require(may_commit(process, size), ENOMEM);
      require(populate(process.memory(), part.begin, size), EFAULT);
      break;
    case Collapse: call.not_modelled("MADV_COLLAPSE", EINVAL);
    // With no swap, these two bear only on files.
    case WillNeed:
      if (const MappedFile* file = file_of(part))
        process.drive.read_ahead(call.thread, file->contents(), part.offset, size, call.now);
      break;
    case PageOut:
      if (file_of(part)) call.warn_ignored("MADV_PAGEOUT on a file");
      break;
    case WipeOnFork:
      require(!part.source, EINVAL);
      set(&PageAdvice::inheritance, Inheritance::Zeros);
      break;
    case DontFork: set(&PageAdvice::inheritance, Inheritance::Nothing); break;
    case DoFork:
    case KeepOnFork:
      if (part.advice.inheritance == (advice == DoFork ? Inheritance::Nothing : Inheritance::Zeros))
        set(&PageAdvice::inheritance, Inheritance::Contents);
      break;
    // The rest change nothing, since Linux acts on them only when it reclaims memory, dumps core or has been
    // told to merge pages.
    case Free: require(!part.source, EINVAL); break;
    case Cold:
    case DontDump:
    case DoDump:
    case Mergeable:
    case Unmergeable: break;
  }
}

// The advice also holds for what lies past a hole, though the call fails.
void sys_madvise(Call& call, VirtAddr begin, Bytes size, MemoryAdvice advice) {
  require(is_valid(advice), EINVAL);
  size = whole_pages(begin, size, EINVAL);
  for (const Mapping& part : call.memory().mappings().within(begin, size)) advise_part(call, part, advice);
  require_mapped(call.process, begin, size);
}

constexpr std::uint32_t kSyncLater = 1;   // which Linux does anyway
constexpr std::uint32_t kInvalidate = 2;  // mappings of a file always agree
constexpr std::uint32_t kSyncNow = 4;
constexpr FlagRules kSyncRules{.modelled = kSyncLater | kInvalidate | kSyncNow};

void sys_msync(Call& call, VirtAddr begin, Bytes size, Flags<kSyncRules> flags) {
  Process& process = call.process;
  require(!has(flags, kSyncLater) || !has(flags, kSyncNow), EINVAL);
  size = whole_pages(begin, size, ENOMEM);
  write_back(process.memory().mappings().within(begin, size));
  for (const Mapping& part : process.memory().mappings().within(begin, size)) {
    require(!has(flags, kInvalidate) || part.advice.lock == PageLock::None, EBUSY);
    const MappedFile* file = file_of(part);
    if (!file || !part.shared || !has(flags, kSyncNow)) continue;
    const Bytes dirty = file->contents().cache.take_dirty(part.offset, part.end - part.begin);
    call.storage_done = std::max(call.storage_done, process.drive.transfer(dirty, call.now) +
                                                        process.kernel.config.storage.fsync_latency);
  }
  require_mapped(process, begin, size);
}

// Nothing is ever paged out, so to lock a page is to touch it.
void lock_pages(Process& process, VirtAddr begin, Bytes size, PageLock lock) {
  process.memory().advise(begin, size, [lock](PageAdvice& advice) { advice.lock = lock; });
  if (lock != PageLock::Populated) return;
  for (const Mapping& part : process.memory().mappings().within(begin, size)) {
    if (!part.permissions.read) continue;
    require(may_commit(process, part.end - part.begin), ENOMEM);
    populate(process.memory(), part.begin, part.end - part.begin);
  }
}

template <PageLock Lock>
void sys_lock_range(Call& call, VirtAddr begin, Bytes size) {
  require(in_user_space(begin, size), ENOMEM);
  size = round_up(size + offset_in(begin, kPageSize), kPageSize);
  begin = round_down(begin, kPageSize);
  require_mapped(call.process, begin, size);
  lock_pages(call.process, begin, size, Lock);
}

constexpr FlagRules kLockRangeRules{.modelled = 1};  // MLOCK_ONFAULT

void sys_mlock2(Call& call, VirtAddr begin, Bytes size, Flags<kLockRangeRules> on_fault) {
  (on_fault != 0 ? sys_lock_range<PageLock::OnFault> : sys_lock_range<PageLock::Populated>)(call, begin,
                                                                                            size);
}

constexpr std::uint32_t kLockCurrent = 1;
constexpr std::uint32_t kLockFuture = 2;
constexpr std::uint32_t kLockOnFault = 4;
constexpr FlagRules kLockAllRules{.modelled = kLockCurrent | kLockFuture | kLockOnFault};

// On Linux, the stack has grown only as far as it has been used.
void sys_mlockall(Call& call, Flags<kLockAllRules> flags) {
  require(has(flags, kLockCurrent | kLockFuture), EINVAL);
  Process& process = call.process;
  const PageLock lock = has(flags, kLockOnFault) ? PageLock::OnFault : PageLock::Populated;
  process.space->lock_of_new_mappings = has(flags, kLockFuture) ? lock : PageLock::None;
  if (!has(flags, kLockCurrent)) return;
  lock_pages(process, process.space->layout.stack_bottom,
             process.space->layout.stack_top - process.space->layout.stack_bottom, PageLock::OnFault);
  lock_pages(process, kNull, process.space->layout.stack_bottom - kNull, lock);
}

void sys_munlockall(Call& call) {
  call.process.space->lock_of_new_mappings = PageLock::None;
  lock_pages(call.process, kNull, kStackTop - kNull, PageLock::None);
}

void sys_mincore(Call& call, VirtAddr begin, Bytes size, VirtAddr results) {
  const AddressSpace& memory = call.memory();
  size = whole_pages(begin, size, ENOMEM);
  require_mapped(call.process, begin, size);
  for (const Mapping& part : memory.mappings().within(begin, size)) {
    const MappedFile* file = file_of(part);
    for (VirtAddr page = part.begin; page < part.end; page += kPageSize, results += 1_B) {
      const bool is_cached =
          file != nullptr && file->contents().cache.arrival_of(part.offset + (page - part.begin)) <= call.now;
      call.store<std::uint8_t>(results, is_cached || memory.node_of(page) ? 1 : 0);
    }
  }
}

}  // namespace

std::vector<SystemCall> paging_calls() {
  return {
      {"madvise", serve<sys_madvise>()},
      {"msync", serve<sys_msync>()},
      {"mlock", serve<sys_lock_range<PageLock::Populated>>()},
      {"mlock2", serve<sys_mlock2>()},
      {"munlock", serve<sys_lock_range<PageLock::None>>()},
      {"mlockall", serve<sys_mlockall>()},
      {"munlockall", serve<sys_munlockall>()},
      {"mincore", serve<sys_mincore>()},
  };
}

}  // namespace pmusim
