// Calls that choose, and tell, which node a page is on.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/os/call_table.h"

namespace pmusim {
namespace {

using PolicyMode = MemoryPolicy::Mode;

enum LinuxPolicy : std::uint32_t {
  MpolDefault,
  MpolPreferred,
  MpolBind,
  MpolInterleave,
  MpolLocal,
  MpolPreferredMany
};
constexpr std::array kPolicyModes{PolicyMode::Default,    PolicyMode::Preferred, PolicyMode::Preferred,
                                  PolicyMode::Interleave, PolicyMode::Local,     PolicyMode::Preferred};

constexpr std::uint32_t kPolicyNumber = 7;
constexpr std::uint32_t kRelativeNodes = 1 << 14;
constexpr std::uint32_t kStaticNodes = 1 << 15;
// The allowed nodes never change, and balancing (MPOL_F_NUMA_BALANCING) is off.
constexpr FlagRules kPolicyRules{.modelled = kPolicyNumber, .inert = 1 << 13 | kRelativeNodes | kStaticNodes};

bool has_several_nodes(const Call& call) { return call.kernel.platform.topology.sockets > 1; }

std::uint64_t all_nodes(const Call& call) {
  return CoreSet::first(call.kernel.platform.topology.sockets).bits();
}

// Linux reads one bit fewer than it is told.
std::uint64_t load_nodes(Call& call, VirtAddr nodes, std::uint64_t count) {
  if (nodes == kNull || count <= 1) return 0;
  require(count - 1 <= 8 * raw(kPageSize), EINVAL);
  return call.load<std::uint64_t>(nodes) & ~std::uint64_t{0} >> (64 - std::min<std::uint64_t>(count - 1, 64));
}

MemoryPolicy load_policy(Call& call, std::uint32_t mode, VirtAddr address, std::uint64_t count) {
  const std::uint32_t number = mode & kPolicyNumber;
  require(number < kPolicyModes.size() && !(has(mode, kRelativeNodes) && has(mode, kStaticNodes)), EINVAL);
  const std::uint64_t asked = load_nodes(call, address, count);
  const std::uint64_t nodes = asked & all_nodes(call);
  if (number == MpolDefault || number == MpolLocal || (number == MpolPreferred && asked == 0)) {
    require(asked == 0, EINVAL);
    return number == MpolDefault ? MemoryPolicy{} : MemoryPolicy{PolicyMode::Local, 0, MpolLocal};
  }
  require(nodes != 0, EINVAL);
  return {kPolicyModes[number], number == MpolPreferred ? nodes & -nodes : nodes, mode};
}

constexpr std::uint32_t kStrict = 1;
constexpr std::uint32_t kMoveOwn = 2;
constexpr std::uint32_t kMoveAll = 4;  // which takes a privilege
constexpr FlagRules kBindRules{.modelled = kStrict | kMoveOwn | kMoveAll};

void sys_mbind(Call& call, VirtAddr begin, Bytes size, Flags<kPolicyRules> mode, VirtAddr nodes,
               Number64 count, Flags<kBindRules> flags) {
  const MemoryPolicy policy = load_policy(call, mode, nodes, count);
  require(!has(flags, kMoveAll), EPERM);
  require(offset_in(begin, kPageSize) == 0_B && size <= kUserSpaceEnd - kNull, EINVAL);
  size = round_up(size, kPageSize);
  require(call.memory().mappings().reach(begin, size) == size, EFAULT);
  if (has(flags, kStrict) && has_several_nodes(call)) call.warn_ignored("MPOL_MF_STRICT");
  if (has(flags, kMoveOwn) && has_several_nodes(call)) call.warn_ignored("MPOL_MF_MOVE");
  call.memory().advise(begin, size, [&](PageAdvice& advice) { advice.policy = policy; });
}

void sys_set_mempolicy(Call& call, Flags<kPolicyRules> mode, VirtAddr nodes, Number64 count) {
  call.memory().set_default_policy(load_policy(call, mode, nodes, count));
  if (has_several_nodes(call) && call.process.threads.size() > 1)
    call.process.container.warn_once(
        "system call set_mempolicy sets the policy of all threads, where Linux sets only the caller's");
}

constexpr std::uint32_t kAsksNode = 1;
constexpr std::uint32_t kOfAddress = 2;
constexpr std::uint32_t kAsksAllowed = 4;
constexpr FlagRules kPolicyQueryRules{.modelled = kAsksNode | kOfAddress | kAsksAllowed};

void sys_get_mempolicy(Call& call, VirtAddr mode, VirtAddr nodes, Number64 count, VirtAddr address,
                       Flags<kPolicyQueryRules, std::uint64_t> flags) {
  const AddressSpace& memory = call.memory();
  require(
      nodes == kNull || (count >= call.kernel.platform.topology.sockets && count <= 8 * raw(kPageSize) + 1),
      EINVAL);
  require(has(flags, kAsksAllowed) ? flags == kAsksAllowed : has(flags, kOfAddress) || address == kNull,
          EINVAL);
  MemoryPolicy policy =
      has(flags, kAsksAllowed) ? MemoryPolicy{.nodes = all_nodes(call)} : memory.default_policy();
  if (has(flags, kOfAddress)) {
    const Mapping* mapping = memory.mappings().at(address);
    if (!mapping) throw Errno{EFAULT};
    policy = mapping->advice.policy;
  }
  if (flags == kAsksNode) {
    require(policy.mode == PolicyMode::Interleave, EINVAL);
    call.not_modelled("MPOL_F_NODE without an address", EINVAL);
  }
  if (has(flags, kAsksNode)) call.load<std::byte>(address);
  call.store_if_asked(mode, has(flags, kAsksNode) ? memory.node_of(address).value_or(0) : policy.as_asked);
  for (std::uint64_t word = 0; nodes != kNull && 64 * word < count - 1; ++word)
    call.store(nodes + 8_B * word, word == 0 ? policy.nodes : 0);
}

constexpr FlagRules kMoveRules{.modelled = kMoveAll, .inert = kMoveOwn};

void sys_move_pages(Call& call, int number, Number64 count, VirtAddr pages, VirtAddr targets,
                    VirtAddr results, Flags<kMoveRules> flags) {
  require(!has(flags, kMoveAll), EPERM);
  const Process& owner = call.process_numbered(number);
  require(!owner.termination, ESRCH);
  if (targets != kNull) call.not_modelled("a list of target nodes", ENOSYS);
  const AddressSpace& memory = owner.memory();
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto page = call.load<VirtAddr>(pages + 8_B * index);
    const std::optional<unsigned> node = memory.node_of(page);
    const int absence = memory.mappings().at(page) ? -ENOENT : -EFAULT;
    call.store(results + 4_B * index, node ? static_cast<int>(*node) : absence);
  }
}

}  // namespace

std::vector<SystemCall> numa_calls() {
  return {
      {"mbind", serve<sys_mbind>()},
      {"set_mempolicy", serve<sys_set_mempolicy>()},
      {"get_mempolicy", serve<sys_get_mempolicy>()},
      {"move_pages", serve<sys_move_pages>()},
  };
}

}  // namespace pmusim
