#include "pmu/machine/pmu.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pmusim {

Pmu::Pmu(PmuSetup setup)
    : setup_(std::move(setup)),
      profile_(setup_.symbols, setup_.width),
      slicer_(profile_, setup_.config, fast_forwarded_, timeline_),
      threads_(profile_, {timeline_, fast_forwarded_}),
      sharing_(profile_),
      spins_(profile_, threads_),
      gpu_([this](ThreadId thread) { return HostPlace{profile_.phase(), stack_of(thread)}; },
           fast_forwarded_),
      guest_(setup_.config, profile_, setup_.cores, setup_.nominal_frequency, setup_.seed,
             setup_.announce_commits) {
  if (setup_.plan.call_stacks && !setup_.samplers.empty())
    for (const Event event : plan_for(setup_.samplers.front().config, setup_.plan).events)
      if (!is_gpu(event)) cells_.emplace_back(event, profile_);
  for (const AttachedSampler& sampler : setup_.samplers)
    for (const Event event : plan_for(sampler.config, setup_.plan).events)
      sampler_logs_.push_back({sampler.config.name, event});
  samplers_ = std::vector<std::deque<Sampler>>(setup_.cores);
  for (const CoreId core : CoreSet::first(setup_.cores)) add_core(core);
  add_gpu();
}

void Pmu::add_gpu() {
  std::span sampler_logs(sampler_logs_);
  for (const auto& [config, sink] : setup_.samplers) {
    const std::size_t events = plan_for(config, setup_.plan).events.size();
    if (config.trigger == Trigger::Warps) gpu_.add({config, *sink, sampler_logs.first(events), setup_.seed});
    sampler_logs = sampler_logs.subspan(events);
  }
  if (!setup_.counting.groups.empty())
    gpu_.count_with({setup_.counting, setup_.gpu_counters, setup_.config.rotation, readings_});
}

void Pmu::add_core(CoreId core) {
  ExactPmu& exact = cores_.emplace_back(profile_, threads_, setup_.nominal_frequency);
  exact.add(sharing_);
  exact.add(spins_);
  exact.add(slicer_);
  exact.add(guest_.observer(core));
  for (StackCells& cells : cells_) exact.add(cells);
  auto log = sampler_logs_.begin();
  for (const auto& [config, sink] : setup_.samplers) {
    for (const Event event : plan_for(config, setup_.plan).events) {
      const SamplerSetup sampler{
          event,    config, setup_.plan, setup_.config, setup_.seed, core, setup_.nominal_frequency,
          profile_, *sink,  *log++};
      if (!is_gpu(event) && config.can_sample(event)) exact.add(samplers_[raw(core)].emplace_back(sampler));
    }
  }
  if (!setup_.counting.groups.empty())
    exact.add(banks_.emplace_back(setup_.counting, setup_.config, core, setup_.nominal_frequency,
                                  fast_forwarded_, readings_));
}

std::uint64_t Pmu::take_interrupts(CoreId core) {
  std::uint64_t interrupts = guest_.take_interrupts(core);
  if (!setup_.plan.intrusive) return interrupts;
  for (Sampler& sampler : samplers_[raw(core)]) interrupts += sampler.take_interrupts();
  return interrupts;
}

void Pmu::settle(Time now) {
  now = std::max(now, settled_);
  threads_.settle(now);
  (fast_forwarding_ ? fast_forwarded_ : phases_[raw(profile_.phase())].elapsed) += now - settled_;
  settled_ = now;
}

void Pmu::enter_phase(std::string_view name, Time now) {
  settle(now);
  auto phase = std::ranges::find(phases_, name, &Truth::Phase::name);
  if (phase == phases_.end()) {
    if (phases_.size() < kMostPhases)
      phases_.push_back({phases_.size() + 1 < kMostPhases ? std::string(name) : "(further phases)"});
    phase = phases_.end() - 1;
  }
  profile_.enter_phase(static_cast<PhaseId>(phase - phases_.begin()));
  if (timeline_.phases.size() < kMostPhaseChanges)
    timeline_.phases.emplace_back(settled_ - fast_forwarded_, profile_.phase());
}

void Pmu::set_fast_forwarding(bool fast_forwarding, Time now) {
  settle(now);
  fast_forwarding_ = fast_forwarding;
  threads_.set_fast_forwarding(fast_forwarding);
  profile_.tree().set_fast_forwarding(fast_forwarding);
  requests_.spoil_open();
}

std::vector<ModuleAddr> Pmu::callers_of(ThreadId thread) {
  std::vector<ModuleAddr> callers;
  if (const StackId stack = threads_.stack_of(thread); stack != StackId::None)
    profile_.tree().return_addresses(stack, callers);
  return callers;
}

std::vector<ModuleAddr> Pmu::stack_of(ThreadId thread) {
  return stack_addresses(threads_.place_of(thread).halted_at, callers_of(thread));
}

Truth Pmu::close(Time now) {
  settle(now);
  std::vector<Truth::WaitRow> waits = threads_.take_waits();
  slicer_.finish(settled_ - fast_forwarded_);
  Truth truth = profile_.close();
  slicer_.round_like(truth);
  truth.phases = phases_;
  truth.thread_names = threads_.names();
  truth.waits = std::move(waits);
  truth.requests = requests_.summarise();
  processes_.add_to(truth);
  sharing_.add_to(truth);
  for (const StackCells& cells : cells_) cells.add_to(truth);
  gpu_.add_to(truth, setup_.symbols);
  return truth;
}

}  // namespace pmusim
