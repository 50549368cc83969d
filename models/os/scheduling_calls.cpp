// Calls on where threads run, and under which policy.
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "models/os/call_table.h"

namespace pmusim {
namespace {

void sys_sched_yield(Call& call) { call.kernel.threads.yield(call.thread); }

std::size_t sys_sched_getaffinity(Call& call, int thread, Number32 size, VirtAddr result) {
  require(size > 0 && size % sizeof(CoreSet) == 0, EINVAL);
  call.store(result, call.thread_numbered(thread).affinity);
  return sizeof(CoreSet);
}

void sys_sched_setaffinity(Call& call, int thread, Number32 size, VirtAddr wanted) {
  std::uint64_t bits = 0;
  call.copy_in(wanted,
               std::as_writable_bytes(std::span(&bits, 1)).first(std::min<std::size_t>(size, sizeof bits)));
  Thread& target = call.thread_numbered(thread);
  const CoreSet cores =
      CoreSet(bits) & target.process->placement.cores & CoreSet::first(call.kernel.platform.topology.cores);
  require(!cores.empty(), EINVAL);
  call.kernel.threads.set_affinity(target, cores);
}

// Linux ignores the cache too.
void sys_getcpu(Call& call, VirtAddr cpu, VirtAddr node, VirtAddr /*cache*/) {
  call.store_if_asked(cpu, std::uint32_t{raw(call.thread.core)});
  call.store_if_asked(node, call.kernel.platform.topology.socket_of(call.thread.core));
}

bool is_real_time(SchedulingPolicy policy) {
  using enum SchedulingPolicy;
  require(is_valid(policy), EINVAL);
  return policy == FirstInFirstOut || policy == RoundRobin;
}

int sys_sched_get_priority_min(Call& /*call*/, SchedulingPolicy policy) {
  return is_real_time(policy) ? 1 : 0;
}
int sys_sched_get_priority_max(Call& /*call*/, SchedulingPolicy policy) {
  return is_real_time(policy) ? 99 : 0;
}

Thread& scheduled_thread(Call& call, int number) {
  require(number >= 0, EINVAL);
  return call.thread_numbered(number);
}

void check_priority(Call& call, SchedulingPolicy policy, VirtAddr address) {
  require(address != kNull, EINVAL);
  const int priority = call.load<int>(address);
  require(priority >= sys_sched_get_priority_min(call, policy) &&
              priority <= sys_sched_get_priority_max(call, policy),
          EINVAL);
}

void sys_sched_getparam(Call& call, int thread, VirtAddr priority) {
  require(priority != kNull, EINVAL);
  scheduled_thread(call, thread);
  call.store(priority, 0);
}

void sys_sched_setparam(Call& call, int thread, VirtAddr priority) {
  check_priority(call, scheduled_thread(call, thread).policy, priority);
}

// SCHED_RESET_ON_FORK only takes real-time policies and negative niceness from new threads, and the guest can
// have neither.
constexpr std::uint32_t kResetOnFork = 0x4000'0000;
constexpr FlagRules kSchedulerRules{.modelled = 7, .inert = kResetOnFork};

std::uint32_t sys_sched_getscheduler(Call& call, int thread) {
  const Thread& target = scheduled_thread(call, thread);
  return raw(target.policy) | (target.resets_policy ? kResetOnFork : 0);
}

// Like any user without privileges, the guest may have only the ordinary policies, and cannot take back what
// it has given up.
void sys_sched_setscheduler(Call& call, int thread, Flags<kSchedulerRules> wanted, VirtAddr priority) {
  using enum SchedulingPolicy;
  const SchedulingPolicy policy{wanted & ~kResetOnFork};
  check_priority(call, policy, priority);
  Thread& target = scheduled_thread(call, thread);
  require(policy != Deadline, EINVAL);  // which takes sched_setattr
  require(!is_real_time(policy) && (target.policy != Idle || policy == Idle) &&
              (!target.resets_policy || has(wanted, kResetOnFork)),
          EPERM);
  if (policy == Idle) call.warn_ignored("the lower weight of SCHED_IDLE");
  target.policy = policy;
  target.resets_policy = has(wanted, kResetOnFork);
}

}  // namespace

std::vector<SystemCall> scheduling_calls() {
  return {
      {"sched_yield", serve<sys_sched_yield>()},
      {"sched_getaffinity", serve<sys_sched_getaffinity>()},
      {"sched_setaffinity", serve<sys_sched_setaffinity>()},
      {"getcpu", serve<sys_getcpu>()},
      {"sched_getparam", serve<sys_sched_getparam>()},
      {"sched_setparam", serve<sys_sched_setparam>()},
      {"sched_getscheduler", serve<sys_sched_getscheduler>()},
      {"sched_setscheduler", serve<sys_sched_setscheduler>()},
      {"sched_get_priority_min", serve<sys_sched_get_priority_min>()},
      {"sched_get_priority_max", serve<sys_sched_get_priority_max>()},
  };
}

}  // namespace pmusim
