// From what a user asks of `perf record` to the samplers of a run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pmu/sampling/config.h"

namespace pmusim {

struct SamplerChoice {
  std::vector<std::string> events;    // lists, with perf's modifiers; none for the plan's own
  std::vector<std::string> samplers;  // as `load_sampler` takes them; none for the one that the events imply
  bool has_period = false;            // whether the user gave the plan's, which then holds for the GPU too
  bool random_period = false;
  std::optional<Unwinder> stacks;
  std::optional<Bytes> stack_dump;
};

// Also settles the plan's events. Throws Error if a sampler can sample none of them.
std::vector<SamplerConfig> choose_samplers(const SamplerChoice& choice, SamplingPlan& plan);

// Naming a sampler twice is the same as naming it once. Two variants of one are numbered.
void add_distinct(std::vector<SamplerConfig>& samplers, SamplerConfig sampler);

}  // namespace pmusim
