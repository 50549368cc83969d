#include "pmu/gpu/warp_sampler.h"

#include <bit>
#include <cstdint>
#include <ranges>

namespace pmusim {
namespace {

Event state_at(const WarpIssue& issue, Cycles look) {
  Cycles start = issue.at;
  if (look == start) return Event::GpuWarpInstructions;
  for (const WarpIssue::Stall& stall : std::views::reverse(issue.stalls)) {
    start -= Cycles{stall.cycles};
    if (look >= start) return stall.reason;
  }
  return issue.stalls.front().reason;
}

}  // namespace

void WarpSampler::look_until(SmState& sm, Cycles end) {
  const std::uint64_t period = config_.period;
  for (; sm.next < end;
       sm.next +=
       Cycles{config_.random_period ? period - period / 2 + random_.below(period / 2 * 2 + 1) : period}) {
    if (sm.resident == 0) continue;
    sm.last =
        (sm.last + 1 + std::countr_zero(std::rotr(sm.resident, static_cast<int>(sm.last) + 1))) % kMostWarps;
    sm.looks[sm.last].push_back(sm.next);
    sm.looked_at |= std::uint64_t{1} << sm.last;
  }
}

void WarpSampler::warp_started(unsigned sm, unsigned slot, Cycles at) {
  while (sms_.size() <= sm)
    sms_.push_back({.last = static_cast<unsigned>(random_.below(kMostWarps)),
                    .next = at + Cycles{random_.below(config_.period)}});
  look_until(sms_[sm], at);
  sms_[sm].resident |= std::uint64_t{1} << slot;
}

void WarpSampler::issued(const WarpIssue& issue, Time now, const Truth::DeviceRow* launch) {
  SmState& sm = sms_[issue.sm];
  const std::uint64_t warp = std::uint64_t{1} << issue.slot;
  look_until(sm, issue.at + 1_cycles);
  if (issue.is_last) sm.resident &= ~warp;
  if ((sm.looked_at & warp) == 0) return;
  sm.looked_at &= ~warp;
  Sample sample{
      .ip = linked_address(issue.site.pc), .time = now, .thread = launch ? launch->thread : ThreadId::Main};
  sample.period = config_.period;
  for (const Cycles look : sm.looks[issue.slot]) {
    for (SamplerLog& log : sampler_logs_) {
      if (!launch || (log.event != Event::GpuWarpCycles && log.event != state_at(issue, look))) continue;
      sample.event = log.event;
      sink_.record(sample);
      ++log.samples;
      ++log.skid.front();
      log.phases[launch->phase] += sample.period;
      log.owners[issue.site.pc] += sample.period;
    }
  }
  sm.looks[issue.slot].clear();
}

}  // namespace pmusim
