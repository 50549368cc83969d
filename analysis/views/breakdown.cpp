#include "analysis/views/breakdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <range/v3/view/chunk_by.hpp>
#include <utility>

#include "analysis/views/call_graph.h"
#include "analysis/views/kernels.h"
#include "pmu/dictionary/dictionary.h"
#include "support/error.h"

namespace pmusim {
namespace {

Level level_of(Grouping grouping, Level functions) {
  if (grouping == Grouping::Instruction) return Level::Instruction;
  return grouping == Grouping::Line ? Level::Line : functions;
}

}  // namespace

std::pair<std::string, double> main_reason(const Counts& counts, Event rank) {
  if (counts.events[Event::GpuWarpCycles] > (is_gpu(rank) ? 0 : counts.events[Event::CpuCycles])) {
    const auto [state, share] = KernelReport{.counts = counts}.states().front();
    return {state_name(state), share};
  }
  if (counts.events[Event::CpuCycles] == 0) return {};
  const Cause cause = std::ranges::max(all_of<Cause>(), {}, [&](Cause each) { return counts.causes[each]; });
  return {std::string(name_of(cause)), ratio(counts.causes[cause], counts.events[Event::CpuCycles])};
}

Breakdown::Breakdown(const Run& run, Grouping grouping, Event rank, Level functions)
    : run_(run), grouping_(grouping), functions_(functions) {
  if (std::ranges::count(run.events(), rank) == 0)
    throw Error("{} was not counted in {}; run the program again", name_of(rank), run.folder().string());
  if (grouping == Grouping::Cause) {
    if (rank != Event::CpuCycles)
      throw Error("only cycles have causes, so {} cannot rank them", name_of(rank));
    group_causes();
  } else if (grouping == Grouping::Thread) {
    group_threads();
  } else if (grouping == Grouping::Process) {
    group_processes();
  } else if (grouping == Grouping::Module) {
    group_modules();
  } else if (grouping == Grouping::Phase) {
    group_phases();
  } else if (grouping == Grouping::Stack) {
    group_stacks();
  } else {
    group_instructions(level_of(grouping, functions), rank);
  }
  order_.resize(groups_.size());
  std::iota(order_.begin(), order_.end(), 0);
  if (grouping == Grouping::Stack)
    std::erase_if(order_, [&](std::size_t index) {
      return groups_[index].counts.empty() && groups_[index].calls == 0;
    });
  std::vector<std::pair<std::uint64_t, std::uint64_t>> sizes;
  sizes.reserve(groups_.size());
  for (const Group& group : groups_)
    sizes.emplace_back(group.count_of(rank), group.count_of(Event::CpuCycles));
  std::ranges::stable_sort(order_, std::greater(), [&](std::size_t index) { return sizes[index]; });
}

std::uint64_t Breakdown::Group::count_of(Event event) const {
  std::uint64_t sum = counts[event];
  for (const PackedCounts* more : instructions) sum += (*more)[event];
  return sum;
}

Counts Breakdown::Group::all_counts() const {
  Counts sum = counts.unpacked();
  for (const PackedCounts* more : instructions) sum += *more;
  return sum;
}

void Breakdown::group_instructions(Level level, Event rank) {
  struct Seen {
    std::size_t group;
    std::uint64_t largest = 0;
  };
  std::map<Place, Seen> places;
  auto entry = places.end();
  for (const auto& [address, counts, phase] : run_.instructions()) {
    if (Place place = run_.places().place_of(level, address); entry == places.end() || entry->first != place)
      entry = places.try_emplace(std::move(place), Seen{groups_.size()}).first;
    Seen& seen = entry->second;
    if (seen.group == groups_.size()) groups_.push_back({.address = address});
    groups_[seen.group].instructions.push_front(&counts);
    if (counts[rank] > seen.largest) {
      seen.largest = counts[rank];
      groups_[seen.group].address = address;
    }
  }
}

void Breakdown::group_stacks() {
  std::vector<StackNode> nodes = stack_tree(run_);
  groups_.reserve(nodes.size());
  for (StackNode& node : nodes)
    groups_.push_back({std::move(node.own), node.function, node.caller, node.calls});
}

void Breakdown::group_causes() {
  for (const Cause cause : run_.causes()) {
    Counts counts;
    counts.events[Event::CpuCycles] = counts.causes[cause] = run_.truth().total.causes[cause];
    groups_.push_back({.counts = PackedCounts(counts), .cause = cause});
  }
}

void Breakdown::group_threads() {
  const auto same_thread = [](const Truth::ThreadRow& one, const Truth::ThreadRow& next) {
    return one.thread == next.thread;
  };
  for (const auto& phases : run_.truth().threads | ranges::views::chunk_by(same_thread)) {
    Group& group = groups_.emplace_back(Group{.thread = phases.front().thread});
    for (const Truth::ThreadRow& row : phases) {
      group.counts += PackedCounts(row.counts);
      group.times += row;
    }
  }
}

void Breakdown::group_processes() {
  std::map<ThreadId, std::size_t> group_of;
  for (const Truth::ProcessRow& process : run_.truth().processes) {
    for (const ThreadId thread : process.threads) group_of[thread] = groups_.size();
    groups_.push_back({.process = &process});
  }
  for (const Truth::ThreadRow& row : run_.truth().threads) {
    Group& group = groups_[group_of[row.thread]];
    group.counts += PackedCounts(row.counts);
    group.times += row;
  }
}

// Kernels have their addresses in the program's file, but are not its code.
std::string Breakdown::module_name(ModuleAddr address, const PackedCounts& counts) const {
  const bool is_gpus = counts[Event::Slots] == 0 && counts[Event::Instructions] == 0 &&
                       (counts[Event::GpuWarpCycles] != 0 || counts[Event::GpuCycles] != 0);
  return is_gpus ? "[gpu]" : run_.places().module_name(address);
}

void Breakdown::group_modules() {
  std::map<std::string, std::size_t> modules;
  for (const auto& [address, counts, phase] : run_.instructions()) {
    const auto [entry, is_new] = modules.try_emplace(module_name(address, counts), groups_.size());
    if (is_new)
      groups_.push_back({.counts = counts, .address = address});
    else
      groups_[entry->second].instructions.push_front(&counts);
  }
}

void Breakdown::group_phases() {
  std::map<PhaseId, Counts> phases;
  for (const Truth::ThreadRow& row : run_.truth().threads) phases[row.phase] += row.counts;
  for (const auto& [phase, counts] : phases)
    if (counts != Counts{} || run_.truth().phases[raw(phase)].elapsed != 0_ps)
      groups_.push_back({.counts = PackedCounts(counts), .phase = phase});
}

ReportRow Breakdown::operator[](std::size_t position) const {
  const Group& group = groups_[order_[position]];
  if (grouping_ == Grouping::Cause) return {std::string(name_of(group.cause)), group.counts.unpacked()};
  if (grouping_ == Grouping::Thread)
    return {.name = run_.thread_name(group.thread),
            .counts = group.counts.unpacked(),
            .thread = group.thread,
            .times = group.times};
  if (grouping_ == Grouping::Process)
    return {.name = fmt::format("process {} ({})", raw(group.process->process), group.process->name),
            .counts = group.counts.unpacked(),
            .process = group.process,
            .times = group.times};
  if (grouping_ == Grouping::Module) {
    const std::string name = module_name(group.address, group.counts);
    return {.name = name, .counts = group.all_counts(), .module = name};
  }
  if (grouping_ == Grouping::Phase)
    return {.name = run_.phase_name(group.phase),
            .counts = group.counts.unpacked(),
            .elapsed = run_.truth().phases[raw(group.phase)].elapsed};
  return grouping_ == Grouping::Stack ? stack_row(group) : place_row(group, level_of(grouping_, functions_));
}

ReportRow Breakdown::place_row(const Group& group, Level level) const {
  const Places& places = run_.places();
  ReportRow row{.name = places.name_at(level, group.address),
                .counts = group.all_counts(),
                .place = places.place_of(level, group.address)};
  row.module = places.module_name(group.address);
  if (linked_address(row.place.address) != VirtAddr{}) row.address = row.place.address;
  row.source = places.line_at(row.address.value_or(group.address));
  if (group.address == kKernelAddress) row.function = row.symbol = kKernelName;
  if (const Function* function = places.function_at(group.address)) {
    row.symbol = function->symbol;
    row.function = places.name_at(functions_, group.address);
  }
  // A function's first line says nothing of a part of it that has no line data.
  if ((level == Level::Line && row.address) || (level == Level::Function && !row.address)) row.source.reset();
  return row;
}

ReportRow Breakdown::stack_row(const Group& group) const {
  std::vector<std::string> frames;
  for (const Group* frame = &group; frame;
       frame = frame->caller != StackId::None ? &groups_[raw(frame->caller)] : nullptr)
    frames.push_back(run_.places().name_at(Level::Function, frame->address));
  ReportRow row = place_row(group, Level::Function);
  row.name = fmt::to_string(fmt::join(frames.rbegin(), frames.rend(), ";"));
  row.calls = group.calls;
  return row;
}

}  // namespace pmusim
