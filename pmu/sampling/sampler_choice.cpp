#include "pmu/sampling/sampler_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "pmu/dictionary/dictionary.h"
#include "pmu/dictionary/event_list.h"
#include "support/error.h"

namespace pmusim {
namespace {

// Returns the sampler that the events ask for.
std::string choose_events(const std::vector<std::string>& lists, SamplingPlan& plan) {
  std::string sampler = "interrupt";
  std::set<bool> user_only;
  if (!lists.empty()) plan.events.clear();
  for (const EventGroup& group : parse_event_list(lists)) {
    for (const EventChoice& choice : group.members) {
      const Event event = choice.is_clock ? Event::CpuCycles : choice.event;
      if (std::ranges::count(plan.events, event) == 0) plan.events.push_back(event);
      if (is_gpu(event) && plan.events.size() == 1) sampler = "gpu-pc";
      if (choice.is_clock || choice.precise) sampler = choice.is_clock ? "timer" : "pebs";
      user_only.insert(plan.user_only = choice.user_only);
    }
  }
  if (user_only.size() > 1) throw Error("give :u to all the sampled events or to none");
  return sampler;
}

}  // namespace

void add_distinct(std::vector<SamplerConfig>& samplers, SamplerConfig sampler) {
  const std::string stem = sampler.name;
  for (int number = 2;; ++number) {
    const auto namesake = std::ranges::find(samplers, sampler.name, &SamplerConfig::name);
    if (namesake == samplers.end() && sampler.name != "truth") break;
    if (namesake != samplers.end() && to_toml(*namesake) == to_toml(sampler)) return;
    sampler.name = fmt::format("{}-{}", stem, number);
  }
  samplers.push_back(sampler);
}

std::vector<SamplerConfig> choose_samplers(const SamplerChoice& choice, SamplingPlan& plan) {
  constexpr std::uint64_t kLinuxMaxRate = 100'000;
  const std::string implied = choose_events(choice.events, plan);
  plan.call_stacks |= choice.stacks.has_value();
  std::vector<SamplerConfig> samplers;
  for (const std::string& source : choice.samplers.empty() ? std::vector{implied} : choice.samplers) {
    SamplerConfig sampler = load_sampler(source);
    if (sampler.trigger == Trigger::Warps && std::ranges::none_of(plan.events, is_gpu))
      plan.events.push_back(Event::GpuWarpCycles);
    if (choice.has_period && source == "gpu-pc") sampler.period = plan.period;
    sampler.random_period |= choice.random_period;
    sampler.stacks = choice.stacks.value_or(sampler.stacks);
    sampler.stack_dump = choice.stack_dump.value_or(sampler.stack_dump);
    if (plan.intrusive && sampler.max_rate == 0) sampler.max_rate = kLinuxMaxRate;
    if (std::ranges::none_of(plan.events, [&](Event event) { return sampler.can_sample(event); }))
      throw Error("the sampler {} cannot sample {}; `pmusim list samplers` says what each does", sampler.name,
                  name_of(plan.events.front()));
    add_distinct(samplers, sampler);
  }
  return samplers;
}

}  // namespace pmusim
