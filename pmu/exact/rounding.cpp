#include "pmu/exact/rounding.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "models/base/apportion.h"
#include "pmu/exact/attribution.h"

namespace pmusim {
namespace {

using ByCause = EnumArray<Cause, std::uint64_t>;

std::uint64_t sum_of(const ByCause& causes) {
  return std::accumulate(causes.values.begin(), causes.values.end(), std::uint64_t{0});
}

// Turns shares into whole cycles, row after row. It carries what it rounds away, in all and for each cause,
// so any run of rows, such as a function, is within one cycle of its exact time.
class Rounder {
 public:
  void round(ByCause& causes) {
    EnumArray<Cause, bool> can_round_up;
    for (const Cause cause : all_of<Cause>()) {
      const auto fraction = static_cast<std::int64_t>(causes[cause] % kSharesInCycle);
      causes[cause] /= kSharesInCycle;
      can_round_up[cause] = fraction != 0;
      owed_[cause] += fraction;
      owed_in_all_ += fraction;
    }
    for (; owed_in_all_ >= kCycle / 2; owed_in_all_ -= kCycle) {
      const Cause most_owed = std::ranges::max(
          all_of<Cause>(), {}, [&](Cause cause) { return std::pair(can_round_up[cause], owed_[cause]); });
      ++causes[most_owed];
      owed_[most_owed] -= kCycle;
      can_round_up[most_owed] = false;
    }
  }

 private:
  static constexpr std::int64_t kCycle = kSharesInCycle;

  EnumArray<Cause, std::int64_t> owed_;
  std::int64_t owed_in_all_ = 0;
};

void add_base(Counts& counts, unsigned width) {
  counts.causes[Cause::Base] += counts.events[Event::Instructions] * (kSharesInCycle / width);
  counts.events[Event::RefCycles] += sum_of(counts.causes);
}

void derive_events(Counts& counts, bool at_nominal_frequency) {
  auto& events = counts.events;
  events[Event::CpuCycles] = sum_of(counts.causes);
  if (at_nominal_frequency) events[Event::RefCycles] = events[Event::CpuCycles];
  events[Event::InstructionsIssued] += events[Event::Instructions];
  events[Event::BranchesFetched] += events[Event::Branches];
  events[Event::SlotsRetiring] += events[Event::Instructions];
  counts.slots[Leaf::FetchBandwidth] = events[Event::SlotsFrontend];
  for (const Leaf leaf : all_of<Leaf>()) {
    if (!is_front_end(leaf))
      events[Event::SlotsBackend] += counts.slots[leaf];
    else if (leaf != Leaf::FetchBandwidth)
      counts.slots[Leaf::FetchBandwidth] -= counts.slots[leaf];
  }
  events[Event::Slots] = events[Event::SlotsRetiring] + events[Event::SlotsBadSpeculation] +
                         events[Event::SlotsFrontend] + events[Event::SlotsBackend];
}

Counts with_base(const Counts& shares, unsigned width) {
  Counts counts = shares;
  add_base(counts, width);
  return counts;
}

// Rounds another view of cycles that are already whole, so that its rows sum to them. It takes each row's
// shares twice: all with `expect`, and then all with `deal`.
class Dealer {
 public:
  Dealer(const Counts& whole, unsigned width, bool at_nominal_frequency)
      : whole_(whole), width_(width), at_nominal_frequency_(at_nominal_frequency) {}

  void expect(const auto& shares) { expected_ += shares; }

  Counts deal(const Counts& shares) {
    if (causes_.empty()) {
      add_base(expected_, width_);
      for (const Cause cause : all_of<Cause>())
        causes_.emplace_back(whole_.causes[cause], expected_.causes[cause]);
      reference_ = {whole_.events[Event::RefCycles], expected_.events[Event::RefCycles]};
    }
    Counts counts = with_base(shares, width_);
    for (const Cause cause : all_of<Cause>())
      counts.causes[cause] = causes_[raw(cause)].take(counts.causes[cause]);
    counts.events[Event::RefCycles] = reference_.take(counts.events[Event::RefCycles]);
    derive_events(counts, at_nominal_frequency_);
    return counts;
  }

 private:
  Counts whole_;
  unsigned width_;
  bool at_nominal_frequency_;
  Counts expected_;
  std::vector<Apportioner> causes_;
  Apportioner reference_{0, 0};
};

using FunctionInPhase = std::pair<PhaseId, ModuleAddr>;

class TruthRounder {
 public:
  TruthRounder(Truth& truth, unsigned width)
      : truth_(truth),
        width_(width),
        nominal_(std::ranges::all_of(truth.instructions, [](const Truth::InstructionRow& row) {
          return row.counts[Event::RefCycles] == 0;
        })) {}

  void leave_rest_to_main_thread() {
    std::map<PhaseId, Counts> rest;
    for (const Truth::InstructionRow& row : truth_.instructions) rest[row.phase] += row.counts;
    for (const Truth::ThreadRow& row : truth_.threads) rest[row.phase] -= row.counts;
    for (Truth::ThreadRow& row : truth_.threads)
      if (row.thread == ThreadId::Main) row.counts = rest[row.phase];
  }

  void round_instructions(const std::function<ModuleAddr(ModuleAddr)>& function_at) {
    Rounder rounder;
    std::uint64_t reference_shares = kSharesInCycle / 2;
    FunctionInPhase function;
    Counts sum;
    const auto end_function = [&] {
      functions_[function] += PackedCounts(sum);
      phases_[function.first] += sum;
      truth_.total += std::exchange(sum, {});
    };
    for (Truth::InstructionRow& row : truth_.instructions) {
      Counts counts = with_base(row.counts.unpacked(), width_);
      rounder.round(counts.causes);
      std::uint64_t& reference = counts.events[Event::RefCycles];
      reference_shares = reference_shares % kSharesInCycle + reference;
      reference = reference_shares / kSharesInCycle;
      derive_events(counts, nominal_);
      row.counts = PackedCounts(counts);

      if (const FunctionInPhase here{row.phase, function_at(row.address)}; here != function) {
        end_function();
        function = here;
      }
      sum += row.counts;
    }
    end_function();
  }

  void round_stacks() {
    std::map<FunctionInPhase, std::vector<Truth::StackRow*>> stacks;
    for (Truth::StackRow& row : truth_.stacks)
      if (!row.counts.empty()) stacks[{row.phase, row.function}].push_back(&row);
    for (const auto& [function, rows] : stacks) {
      Dealer dealer(functions_[function].unpacked(), width_, nominal_);
      for (const Truth::StackRow* row : rows) dealer.expect(row->counts);
      for (Truth::StackRow* row : rows) row->counts = PackedCounts(dealer.deal(row->counts.unpacked()));
    }
  }

  void round_threads() {
    std::map<PhaseId, std::vector<Truth::ThreadRow*>> threads;
    for (Truth::ThreadRow& row : truth_.threads) threads[row.phase].push_back(&row);
    for (const auto& [phase, rows] : threads) {
      Dealer dealer(phases_[phase], width_, nominal_);
      for (const Truth::ThreadRow* row : rows) dealer.expect(row->counts);
      for (Truth::ThreadRow* row : rows) row->counts = dealer.deal(row->counts);
    }
  }

  // A function that was in every folded stack gets just the cycles that those stacks were rounded to.
  void round_folded_times() {
    std::map<PhaseId, std::uint64_t> cycles;
    std::map<PhaseId, std::uint64_t> shares;
    for (const Truth::StackRow& row : truth_.stacks)
      if (truth_.is_folded(row)) cycles[row.phase] += row.counts[Event::CpuCycles];
    for (const Truth::FoldedRow& row : truth_.folded)
      if (row.function == kFoldedAddress) shares[row.phase] = row.cycles;
    for (Truth::FoldedRow& row : truth_.folded)
      row.cycles = Apportioner(cycles[row.phase], shares[row.phase]).take(row.cycles);
  }

 private:
  Truth& truth_;
  unsigned width_;
  bool nominal_;
  std::map<FunctionInPhase, PackedCounts> functions_;
  std::map<PhaseId, Counts> phases_;
};

}  // namespace

void round_to_cycles(Truth& truth, unsigned width, const std::function<ModuleAddr(ModuleAddr)>& function_at) {
  TruthRounder rounder(truth, width);
  rounder.leave_rest_to_main_thread();
  rounder.round_instructions(function_at);
  rounder.round_stacks();
  rounder.round_threads();
  if (truth.stacks_folded) rounder.round_folded_times();
}

Counts completed(const Counts& shares, unsigned width) {
  Counts counts = with_base(shares, width);
  derive_events(counts, false);
  return counts;
}

}  // namespace pmusim
