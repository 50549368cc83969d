#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "pmu/exact/observer.h"
#include "pmu/exact/timeline.h"
#include "pmu/sampling/config.h"

namespace pmusim {

// Cuts the exact counts into slices of time, by closing the stacks' accounts now and then, which costs
// nothing in between. A cut falls at the end of a batch. The same readings tell what top-down's events would
// have counted, had they taken turns on the counters.
class Slicer : public Observer {
 public:
  static constexpr std::size_t kMostSlices = 512;

  Slicer(ExactProfile& profile, const PmuConfig& config, const Time& fast_forwarded, Timeline& timeline);

  void observe(const Batch& batch, const Trail& trail) override;
  // Ends the last slice. Call it before the profile is closed.
  void finish(Time now);
  // Until this, cycles are kept in shares. Afterwards the slices sum to the truth, in all and by function.
  void round_like(const Truth& truth);

 private:
  using Scope = std::tuple<PhaseId, ModuleAddr, ThreadId>;

  void read(Time now);
  void read_thread(ThreadId thread);
  void take_turn();
  void count(const Scope& scope, const Gauges& gauges);
  void forget_cold_scopes();
  void end_slice(Time now);

  ExactProfile& profile_;
  unsigned counters_;
  Time rotation_;
  const Time& fast_forwarded_;
  Timeline& timeline_;
  Time length_ = 2_us;
  Time next_reading_{};
  Time read_at_{};
  std::vector<Gauge> on_counters_;        // since then
  std::vector<ThreadId> unread_threads_;  // that have run since then
  Timeline::Slice open_;
  std::unordered_map<ModuleAddr, std::uint64_t> open_functions_;
  std::unordered_map<ModuleAddr, std::uint64_t> function_totals_;
  std::map<std::pair<ThreadId, PhaseId>, Gauges> threads_;  // as last read
  std::map<Scope, Timeline::Multiplexed> multiplexed_;
};

}  // namespace pmusim
