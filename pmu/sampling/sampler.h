#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "pmu/exact/observer.h"
#include "pmu/sampling/branch_ring.h"
#include "pmu/sampling/capture_rule.h"
#include "pmu/sampling/countdown.h"
#include "pmu/sampling/sampler_log.h"

namespace pmusim {

struct SamplerSetup {
  Event event{};
  const SamplerConfig& config;
  const SamplingPlan& plan;
  const PmuConfig& pmu;
  std::uint64_t seed = 0;
  CoreId core{};
  Hertz nominal_frequency{};
  const ExactProfile& profile;
  SampleSink& sink;
  SamplerLog& log;
  bool random_phase = true;  // or else the first period is a whole one
};

// One sampler of one event on one core. It reads the stream and never touches the core, so all of a run's
// share one truth. In an intrusive run the core asks it for the interrupts that it has raised.
class Sampler : public Observer {
 public:
  explicit Sampler(const SamplerSetup& setup);

  void observe(const Batch& batch, const Trail& trail) override;
  // For a sampler that belongs to a thread, and follows it from core to core.
  void move_to(CoreId core);
  std::uint64_t take_interrupts() { return std::exchange(interrupts_, 0); }

 private:
  struct Pending : Overflow {
    Site owner_site;
  };

  // Nothing if it lands in a later batch. These are in capture.cpp.
  std::optional<Landing> land(const Batch& batch, const Pending& pending);
  std::optional<Landing> land_interrupt(const Batch& batch, Cycles arrival);
  std::optional<Landing> land_on_next_event(const Batch& batch, Cycles armed);
  std::optional<Landing> land_at_dispatch(const Batch& batch, const Pending& pending);
  std::optional<Landing> land_by_rule(const Batch& batch, const Pending& pending);
  bool has_event(const Batch& batch, Sequence at);
  const std::vector<Occurrence>& occurrences_in(const Batch& batch);

  void record(const Batch& batch, const Trail& trail, const Pending& pending, const Landing& landing);
  void note_owner(const Pending& pending);
  bool is_within_limits(const Sample& sample);
  void unwind(const Batch& batch, const Trail& trail, const Landing& landing);

  SamplerSetup setup_;
  Cycles delay_;
  Countdown countdown_;
  std::unique_ptr<CaptureRule> rule_;
  Random random_;
  std::optional<BranchRing> ring_;
  std::vector<Countdown::Overflow> overflows_;
  std::deque<Pending> pending_;
  Sequence cursor_ = 0;  // no pending overflow lands before it
  Cycles tag_free_{};    // when the last tagged instruction committed
  std::vector<Occurrence> occurrences_;
  Sequence occurrences_of_ = 0;  // the `begin` of the batch that they were found in
  std::vector<ModuleAddr> true_callers_;
  std::vector<VirtAddr> callers_;
  std::vector<TakenBranch> branches_;

  // In the present tick
  std::uint64_t tick_ = 0;
  std::uint64_t taken_ = 0;
  std::uint64_t lost_ = 0;
  bool throttled_ = false;

  std::uint64_t unsignalled_ = 0;
  std::uint64_t interrupts_ = 0;
};

}  // namespace pmusim
