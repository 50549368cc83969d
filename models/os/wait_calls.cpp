// Calls by which a parent hears what has become of its children.
#include "models/os/call_table.h"
#include "models/os/guest_time.h"
#include "models/os/lifetime.h"

namespace pmusim {
namespace {

constexpr std::uint32_t kNoHang = 1;
constexpr std::uint32_t kForStops = 2;
constexpr std::uint32_t kForEnds = 4;
constexpr std::uint32_t kForContinuations = 8;
constexpr std::uint32_t kLeaveReport = 0x100'0000;
constexpr std::uint32_t kAnyKind = 0x4000'0000;
constexpr std::uint32_t kOnlyClones = 0x8000'0000;  // those whose end sends no SIGCHLD

// Each child is the whole process's, so __WNOTHREAD changes nothing.
constexpr FlagRules kWaitRules{.modelled = kNoHang | kForStops | kForContinuations | kAnyKind | kOnlyClones,
                               .inert = 0x2000'0000};
constexpr FlagRules kWaitIdRules{.modelled = kWaitRules.modelled | kForEnds | kLeaveReport,
                                 .inert = kWaitRules.inert};

enum class Whom : std::uint32_t { Any, One, Group, ByDescriptor };

constexpr std::uint32_t option_for(ChildChange change) {
  if (change == ChildChange::None) return 0;
  if (change == ChildChange::Stopped) return kForStops;
  return change == ChildChange::Continued ? kForContinuations : kForEnds;
}

// Nothing if no child has anything to report, and the caller would not wait.
std::optional<SignalInfo> take_report(Call& call, Whom whom, int number, std::uint32_t options,
                                      VirtAddr usage) {
  Process& parent = call.process;
  const auto is_meant = [&](const Process& child) {
    return (whom != Whom::Group || child.group == number) &&
           (has(options, kAnyKind) || (child.exit_signal != Signal::Child) == has(options, kOnlyClones));
  };
  const auto candidates_in = [&](auto& by_number) {
    const auto [first, last] =
        whom == Whom::One ? by_number.equal_range(number) : std::pair(by_number.begin(), by_number.end());
    return std::ranges::subrange(first, last);
  };
  for (const int changed : candidates_in(parent.changed_children)) {
    Process& child = *parent.children.at(changed);
    if (!is_meant(child) || !has(options, option_for(child.unreported))) continue;

    const SignalInfo report = change_of(child, child.unreported);
    ResourceUsage used = child.usage_at(call.now);
    used += child.usage_of_children;
    if (usage != kNull) store_usage(call, usage, used);
    if (has(options, kLeaveReport)) return report;
    child.unreported = ChildChange::None;
    parent.changed_children.erase(child.number());
    if (child.termination) {
      parent.usage_of_children += used;
      reap(child);
    }
    return report;
  }
  require(std::ranges::any_of(
              candidates_in(parent.children),
              [&](const auto& entry) { return is_meant(*entry.second) && !entry.second->termination; }),
          ECHILD);
  if (has(options, kNoHang)) return std::nullopt;
  throw WouldBlock{{.kind = WaitKind::Child,
                    .is_over = parent.waiters.until(
                        [&parent, seen = parent.child_changes] { return parent.child_changes != seen; }),
                    .awaited = "a child process"}};
}

int sys_wait4(Call& call, int number, VirtAddr status, Flags<kWaitRules> options, VirtAddr usage) {
  require(number != std::numeric_limits<int>::min(), ESRCH);
  Whom whom = number > 0 ? Whom::One : Whom::Group;
  if (number == -1) whom = Whom::Any;
  const std::optional<SignalInfo> report =
      take_report(call, whom, number == 0 ? call.process.group : std::abs(number), options | kForEnds, usage);
  if (!report) return 0;
  const auto detail = static_cast<int>(report->value);
  switch (static_cast<ChildChange>(report->code)) {
    case ChildChange::Exited: call.store_if_asked(status, detail << 8); break;
    case ChildChange::Stopped: call.store_if_asked(status, detail << 8 | 0x7f); break;
    case ChildChange::Continued: call.store_if_asked(status, 0xffff); break;
    default: call.store_if_asked(status, detail);
  }
  return static_cast<int>(report->origin);
}

void sys_waitid(Call& call, Whom whom, int number, VirtAddr info, Flags<kWaitIdRules> options,
                VirtAddr usage) {
  require(whom <= Whom::ByDescriptor && has(options, kForStops | kForEnds | kForContinuations), EINVAL);
  require(whom == Whom::Any || number >= (whom == Whom::One ? 1 : 0), EINVAL);
  require(whom != Whom::ByDescriptor, EBADF);
  const std::optional<SignalInfo> report =
      take_report(call, whom, number == 0 ? call.process.group : number, options, usage);
  call.store_if_asked(info, report.value_or(SignalInfo{.code = 0}));
}

}  // namespace

std::vector<SystemCall> wait_calls() {
  return {{"wait4", serve<sys_wait4>()}, {"waitid", serve<sys_waitid>()}};
}

}  // namespace pmusim
