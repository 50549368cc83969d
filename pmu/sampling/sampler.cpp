#include "pmu/sampling/sampler.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include "pmu/sampling/frame_walk.h"
#include "pmu/sampling/memory_access.h"

namespace pmusim {
namespace {

std::uint64_t seed_of(const SamplerSetup& setup) {
  return setup.seed + (std::uint64_t{raw(setup.core)} << 32);
}

}  // namespace

Sampler::Sampler(const SamplerSetup& setup)
    : setup_(setup),
      delay_(setup.config.delay.value_or(setup.pmu.skid)),
      countdown_(setup.config, setup.plan, setup.event, setup.nominal_frequency, setup.pmu.tick,
                 seed_of(setup), setup.random_phase),
      rule_(setup.config.capture == Capture::Added ? make_capture_rule(setup.config.name) : nullptr),
      random_(seed_of(setup), RandomStream::SamplerChoice) {
  if (setup.plan.branches || (setup.plan.call_stacks && setup.config.stacks == Unwinder::BranchRecord))
    ring_.emplace(setup.profile, setup.config.branch_records);
}

void Sampler::move_to(CoreId core) {
  if (std::exchange(setup_.core, core) == core) return;
  pending_.clear();
  cursor_ = occurrences_of_ = 0;
  tag_free_ = 0_cycles;
  if (ring_) ring_.emplace(setup_.profile, setup_.config.branch_records);
}

// The counter stands still while the handler runs.
void Sampler::observe(const Batch& batch, const Trail& trail) {
  if ((batch.in_handler && setup_.plan.intrusive) ||
      (setup_.plan.user_only && is_kernels(setup_.event, batch)))
    return;
  countdown_.count(batch, overflows_);
  for (const auto& [cause, at, period] : overflows_) {
    const Sequence owner = cause.owner + random_.below(cause.owners);
    pending_.push_back({{at, period, owner}, trail[owner]});
  }
  overflows_.clear();

  for (; !pending_.empty(); pending_.pop_front()) {
    const std::optional<Landing> landing = land(batch, pending_.front());
    if (!landing) break;
    if (landing->dropped) {
      ++setup_.log.dropped;
      note_owner(pending_.front());
    } else if (setup_.config.counts(setup_.event) || has_event(batch, landing->at)) {
      record(batch, trail, pending_.front(), *landing);
    }
  }
  if (ring_) ring_->advance(batch, batch.end);
}

void Sampler::record(const Batch& batch, const Trail& trail, const Pending& pending, const Landing& landing) {
  const Site site = trail[landing.at];
  const Truth::InstructionRow& row = setup_.profile[site.row];
  Sample sample{setup_.event,   setup_.profile.code_map().address_of(row.address),
                pending.period, batch.clock->time_of(landing.when),
                setup_.core,    batch.thread};
  if (setup_.config.memory && landing.at >= batch.begin && landing.at < batch.end)
    sample.access = access_of(batch, landing.at, setup_.config.weight);
  if (sample.access.latency < setup_.config.min_latency || !is_within_limits(sample)) return;

  if (ring_) ring_->advance(batch, landing.at);
  if (ring_ && setup_.plan.branches) branches_.assign(ring_->branches().begin(), ring_->branches().end());
  if (setup_.plan.call_stacks && setup_.config.stacks != Unwinder::Dwarf) unwind(batch, trail, landing);
  sample.past = batch.past;
  sample.at = std::max(landing.at, batch.begin);
  if (batch.past)
    sample.user_pc = batch.in_kernel() ? batch.past->resumes_at()
                                       : setup_.profile.instruction(batch.passage(sample.at).instruction).pc;
  sample.callers = callers_;
  sample.branches = branches_;
  setup_.sink.record(sample);

  SamplerLog& log = setup_.log;
  // A tag's address is exact. What may be wrong is the choice of instruction.
  const std::uint64_t skid = setup_.config.capture == Capture::Dispatch
                                 ? 0
                                 : std::max(landing.at, pending.owner) - std::min(landing.at, pending.owner);
  ++log.samples;
  ++log.skid[skid == 0 ? 0
                       : std::min<std::size_t>(std::bit_width(skid - 1) + 1, SamplerLog::kSkidBuckets - 1)];
  log.phases[row.phase] += sample.period;
  log.landed_stacks[site.stack] += sample.period;
  note_owner(pending);
}

void Sampler::note_owner(const Pending& pending) {
  setup_.log.owners[setup_.profile[pending.owner_site.row].address] += pending.period;
  setup_.log.owner_stacks[pending.owner_site.stack] += pending.period;
}

// As Linux does, it stops a counter that has overflowed too often in one tick until the next. The buffer is
// read once a tick.
bool Sampler::is_within_limits(const Sample& sample) {
  const SamplerConfig& config = setup_.config;
  if (const std::uint64_t tick = sample.time / setup_.pmu.tick; tick > tick_) {
    tick_ = tick;
    taken_ = 0;
    if (std::exchange(throttled_, false)) setup_.sink.throttled(sample, false);
    if (lost_ != 0) setup_.sink.lost(sample, std::exchange(lost_, 0));
  }
  if (throttled_) return false;

  ++taken_;
  if (++unsignalled_ == config.records_per_interrupt) {
    unsignalled_ = 0;
    ++interrupts_;
  }
  if (config.max_rate != 0 &&
      scale(taken_ / config.records_per_interrupt, raw(1_s), raw(setup_.pmu.tick)) >= config.max_rate) {
    throttled_ = true;
    ++setup_.log.throttles;
    setup_.sink.throttled(sample, true);
  }
  if (config.buffer == 0 || taken_ <= config.buffer) return true;
  ++lost_;
  ++setup_.log.lost;
  return false;
}

// A precise sampler's stack still comes from the registers that its interrupt finds, a little later.
void Sampler::unwind(const Batch& batch, const Trail& trail, const Landing& landing) {
  const CallTree& tree = setup_.profile.tree();
  const Site site = trail[landing.at];
  const CodeMap& map = setup_.profile.code_map();
  callers_.clear();
  if (setup_.config.stacks == Unwinder::Exact) {
    tree.return_addresses(site.stack, true_callers_);
    for (const ModuleAddr caller : true_callers_) callers_.push_back(map.address_of(caller));
    return;
  }
  if (batch.in_kernel() && tree[site.stack].caller != StackId::None)
    callers_.push_back(map.address_of(tree[site.stack].return_address));
  if (ring_ && setup_.config.stacks == Unwinder::BranchRecord) {
    callers_.insert(callers_.end(), ring_->return_addresses().begin(), ring_->return_addresses().end());
    return;
  }
  Sequence at = std::max(landing.at, batch.begin);
  if (setup_.config.capture == Capture::NextEvent || setup_.config.capture == Capture::Dispatch)
    while (at + 1 < batch.end && batch.passage(at).left <= landing.when + setup_.pmu.skid) ++at;
  (setup_.config.stacks == Unwinder::FramePointer ? walk_frames : walk_frames_like_linux)(*batch.past, at,
                                                                                          callers_);
}

}  // namespace pmusim
