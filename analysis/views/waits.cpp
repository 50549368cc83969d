#include "analysis/views/waits.h"

#include <map>
#include <optional>
#include <range/v3/view/map.hpp>
#include <range/v3/view/move.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/views/ranked.h"

namespace pmusim {

std::vector<WaitGroup> group_waits(const Run& run, std::optional<ThreadId> thread) {
  std::map<StackId, std::string> functions{{StackId::None, ""}};
  const auto function_of = [&](StackId stack) {
    if (!functions.contains(stack)) functions[stack] = user_frame(run, stack).function;
    return functions[stack];
  };

  const auto waker_command_of = [&](const Truth::WaitRow& row) {
    const Truth::ProcessRow* process = run.owner_of(row.waker);
    return process != nullptr && process != run.owner_of(row.thread) && row.kind != WaitKind::LatePeer
               ? process->name
               : "";
  };

  std::map<std::tuple<WaitKind, std::string, std::string, std::string, std::string, std::string, std::string>,
           WaitGroup>
      groups;
  for (const Truth::WaitRow& row : run.truth().waits) {
    if (thread && row.thread != thread) continue;
    const WaitGroup fresh{.kind = row.kind,
                          .call = user_frame(run, row.stack, row.address),
                          .waited_for = function_of(row.waited_for),
                          .woken_by = function_of(row.waker_stack),
                          .waker_command = waker_command_of(row)};
    WaitGroup& group = groups
                           .try_emplace({row.kind, fresh.call.function, fresh.call.line, fresh.call.called,
                                         fresh.waited_for, fresh.woken_by, fresh.waker_command},
                                        fresh)
                           .first->second;
    group.threads.insert(row.thread);
    if (row.waker != ThreadId::None) group.wakers.insert(row.waker);
    group.count += row.count;
    group.blocked += row.blocked;
  }

  return largest_first(groups | ranges::views::values | ranges::views::move, &WaitGroup::blocked);
}

}  // namespace pmusim
