#pragma once

#include <linux/perf_event.h>

#include <optional>

#include "models/probe/event.h"
#include "pmu/sampling/config.h"

namespace pmusim {

// The raw code of an event is its place in `pmusim list events`, from 0. Nothing for the GPU's.
std::optional<Event> event_encoded_as(std::uint32_t type, std::uint64_t config);

// What `perf record` would have asked the kernel for, to sample this event under the plan. A copy of the
// stack comes with the `registers`.
perf_event_attr sampling_attributes(Event event, const SamplingPlan& plan, bool memory,
                                    std::uint64_t registers);

}  // namespace pmusim
