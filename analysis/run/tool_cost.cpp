#include "analysis/run/tool_cost.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/os/layout.h"
#include "support/error.h"
#include "support/suggest.h"

namespace pmusim {
namespace {

constexpr auto kHooks = std::to_array<std::string_view>(
    {"_mcount", "__mcount", "mcount", "__cyg_profile_func_enter", "__cyg_profile_func_exit"});
constexpr auto kSetUp = std::to_array<std::string_view>({"monstartup", "__monstartup", "_mcleanup"});

ToolCost::Part part_of(ModuleAddr function, const std::string& name, const std::vector<std::string>& named) {
  using enum ToolCost::Part;
  if (function == kSignalReturnCode) return Signals;
  if (std::ranges::count(kHooks, name) != 0) return Hooks;
  return name.starts_with("runtime/pprof.") || std::ranges::count(kSetUp, name) != 0 ||
                 std::ranges::count(named, name) != 0
             ? OtherCode
             : None;
}

}  // namespace

// A row comes after its caller's.
ToolCost::ToolCost(const Run& run, const std::vector<std::string>& functions) : run_(run) {
  std::set<std::string> ran;
  std::unordered_map<ModuleAddr, Part> own_parts;
  for (const Truth::StackRow& row : run.truth().stacks) {
    const auto [own, is_new] = own_parts.try_emplace(row.function);
    if (is_new) {
      own->second = part_of(
          row.function, *ran.insert(run.places().name_at(Level::Function, row.function)).first, functions);
      if (own->second != Part::None) entries_.push_back(row.function);
    }
    const Part inherited = row.caller == StackId::None ? Part::None : parts_.at(raw(row.caller));
    const Part part = parts_.emplace_back(inherited == Part::None ? own->second : inherited);
    cycles_[Part::Interrupts] += row.counts[Event::InterruptCycles];
    cycles_[part] += row.counts[Event::CpuCycles] -
                     std::min(row.counts[Event::InterruptCycles], row.counts[Event::CpuCycles]);
  }
  for (const std::string& name : functions)
    if (!ran.contains(name))
      throw Error("no function '{}' ran; did you mean '{}'?", name,
                  nearest(name, std::vector(ran.begin(), ran.end())));
}

std::uint64_t ToolCost::programs_count(std::size_t stack, Event event) const {
  const PackedCounts& events = run_.truth().stacks[stack].counts;
  if (parts_[stack] != Part::None) return 0;
  return events[event] - (event == Event::CpuCycles || event == Event::RefCycles
                              ? std::min(events[event], events[Event::InterruptCycles])
                              : 0);
}

std::map<ModuleAddr, double> ToolCost::programs_shares(Event event) const {
  std::map<ModuleAddr, std::pair<std::uint64_t, std::uint64_t>> counts;
  for (std::size_t stack = 0; stack < parts_.size(); ++stack) {
    const Truth::StackRow& row = run_.truth().stacks[stack];
    counts[row.function].first += programs_count(stack, event);
    counts[row.function].second += row.counts[event];
  }
  std::map<ModuleAddr, double> shares;
  for (const auto& [function, both] : counts)
    shares[function] = both.second == 0 ? 1 : ratio(both.first, both.second);
  return shares;
}

std::map<ModuleAddr, Counts> ToolCost::hooks_by_caller() const {
  const std::deque<Truth::StackRow>& rows = run_.truth().stacks;
  std::map<ModuleAddr, Counts> hooks;
  for (std::size_t stack = 0; stack < rows.size(); ++stack) {
    if (parts_[stack] != Part::Hooks) continue;
    std::size_t caller = stack;
    while (parts_[caller] == Part::Hooks && rows[caller].caller != StackId::None)
      caller = raw(rows[caller].caller);
    hooks[rows[caller].function] += rows[stack].counts;
  }
  return hooks;
}

}  // namespace pmusim
