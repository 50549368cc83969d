#include "models/os/call_table.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "models/os/linux_calls.h"

namespace pmusim {
namespace {

// Libraries try these, and do as well without them.
constexpr auto kProbed =
    std::to_array<std::string_view>({"rseq", "clone3", "riscv_hwprobe", "membarrier", "copy_file_range",
                                     "openat2", "pidfd_open", "capget", "unshare", "bpf"});

std::vector<SystemCall> build_call_table() {
  std::vector<SystemCall> table(linux_abi::kCalls.back().number + 1);
  for (const auto& [number, name, arguments] : linux_abi::kCalls)
    table.at(number) = {name, {nullptr, arguments}, std::ranges::count(kProbed, name) != 0};
  for (const auto topic :
       {memory_calls,     paging_calls, storage_calls, lock_calls,    scheduling_calls, io_calls,
        descriptor_calls, path_calls,   time_calls,    process_calls, signal_calls,     thread_calls,
        futex_calls,      poll_calls,   numa_calls,    timer_calls,   epoll_calls,      clone_calls,
        exec_calls,       wait_calls,   socket_calls,  sharing_calls}) {
    for (const SystemCall& call : topic()) {
      const auto place = std::ranges::find(table, call.name, &SystemCall::name);
      if (place == table.end()) throw std::logic_error("no system call is named " + std::string(call.name));
      if (call.handler.arguments != place->handler.arguments)
        throw std::logic_error("the handler of " + std::string(call.name) +
                               " does not take Linux's arguments");
      *place = call;
    }
  }
  return table;
}

}  // namespace

SystemCall find_system_call(std::uint64_t number) {
  static const std::vector<SystemCall> table = build_call_table();
  return number < table.size() ? table[number] : SystemCall{};
}

}  // namespace pmusim
