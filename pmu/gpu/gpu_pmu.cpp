#include "pmu/gpu/gpu_pmu.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace pmusim {
namespace {

// The rows are sorted by the key, and stay so.
template <class Rows>
void merge_into(Rows& rows, const typename Rows::value_type& row, const auto& key_of) {
  const auto place = std::ranges::lower_bound(rows, key_of(row), {}, key_of);
  if (place != rows.end() && key_of(*place) == key_of(row))
    place->counts += row.counts;
  else
    rows.insert(place, row);
}

}  // namespace

void GpuPmu::queued(const DeviceCommand& command) {
  const auto [phase, stack] = place_of_(command.thread);
  const auto [entry, is_new] = rows_.try_emplace({phase, command.thread, command.work, command.shape, stack});
  if (is_new) entry->second = {command.work, command.shape, command.thread, phase, stack};
  queued_[command.id] = {command, &entry->second, &statements_[{phase, command.shape.kernel}]};
}

void GpuPmu::ended(CommandId command, Time start, Time end) {
  if (command == recent_id_) turn_to(std::nullopt);
  const auto entry = queued_.extract(command);
  if (!entry) return;
  const auto& [queued, row, statements] = entry.mapped();
  row->durations.push_back(end - start);
  row->size += queued.size;
  row->idle_before += start - std::min(start, std::max(queued.queued, busy_until_));
  busy_until_ = end;
  if (spans_.size() < kMostSpans)
    spans_.push_back({queued.work, queued.shape.kernel, queued.stream,
                      start - std::min(start, fast_forwarded_), end - std::min(end, fast_forwarded_)});
}

void GpuPmu::turn_to(std::optional<CommandId> launch) {
  for (std::size_t event = kFirstEvent; recent_ && event < kCountOf<Event>; ++event)
    recent_->row->counts.events.values[event] +=
        totals_.events.values[event] -
        std::exchange(totals_before_recent_.events.values[event], totals_.events.values[event]);
  recent_id_ = launch;
  const auto entry = launch ? queued_.find(*launch) : queued_.end();
  recent_ = entry == queued_.end() ? nullptr : &entry->second;
}

void GpuPmu::begin_cycle(Time now, Time length) {
  now_ = now;
  if (counters_ && !queued_.empty())
    counters_->begin_cycle(now - std::min(now, fast_forwarded_), length, totals_);
}

void GpuPmu::warp_started(unsigned sm, unsigned slot, Cycles at) {
  for (WarpSampler& sampler : samplers_) sampler.warp_started(sm, slot, at);
}

void GpuPmu::issued(const WarpIssue& issue) {
  Statement* statement = statement_at(issue.site);
  for (WarpSampler& sampler : samplers_) sampler.issued(issue, now_, statement ? recent_->row : nullptr);
  if (!statement) return;
  std::uint64_t cycles = 1;
  for (const auto& [reason, stalled] : issue.stalls) {
    add(*statement, reason, stalled);
    cycles += stalled;
  }
  add(*statement, Event::GpuWarpCycles, cycles);
  add(*statement, Event::GpuWarpInstructions, 1);
  add(*statement, Event::GpuThreadInstructions, issue.lanes);
  add(*statement, Event::GpuFlops, issue.flops);
}

void GpuPmu::occurred(const DeviceSite& site, Event event, std::uint64_t count) {
  if (Statement* statement = statement_at(site)) add(*statement, event, count);
}

// A kernel is the root of its stacks, and the functions that it calls, however deeply, lie directly under it.
void GpuPmu::add_to(Truth& truth, const Symbols& symbols) {
  if (counters_) counters_->read(totals_);
  turn_to(std::nullopt);
  std::map<std::tuple<PhaseId, ModuleAddr, ModuleAddr>, StackId> stacks;
  const auto stack_of = [&](PhaseId phase, ModuleAddr kernel, ModuleAddr function, StackId caller) {
    const auto [entry, is_new] =
        stacks.try_emplace({phase, kernel, function}, static_cast<StackId>(truth.stacks.size()));
    if (is_new)
      truth.stacks.push_back(
          {caller, phase, caller == StackId::None ? ModuleAddr{} : kernel + 1_B, function});
    return entry->second;
  };
  const auto root_of = [&](PhaseId phase, ModuleAddr kernel) {
    return stack_of(phase, kernel, kernel, StackId::None);
  };

  for (const auto& [key, row] : rows_) {
    if (row.work == Work::Kernel)
      truth.stacks[raw(root_of(row.phase, row.shape.kernel))].calls += row.durations.size();
    merge_into(truth.threads, {row.thread, row.phase, row.counts},
               [](const auto& each) { return std::pair(each.thread, each.phase); });
    truth.total += row.counts;
    truth.device.push_back(row);
  }
  for (const auto& [key, statements] : statements_) {
    const auto [phase, kernel] = key;
    for (const Statement& statement : statements) {
      if (statement.pc == ModuleAddr{}) continue;
      Counts counts;
      std::ranges::copy(statement.events, counts.events.values.begin() + kFirstEvent);
      const Truth::InstructionRow instruction{statement.pc, PackedCounts(counts), phase};
      const Function* function = symbols.function_at(statement.pc);
      truth.stacks[raw(stack_of(phase, kernel, function ? function->start : kernel, root_of(phase, kernel)))]
          .counts += instruction.counts;
      merge_into(truth.instructions, instruction,
                 [](const auto& each) { return std::pair(each.phase, each.address); });
    }
  }
  truth.device_spans = spans_;
}

}  // namespace pmusim
