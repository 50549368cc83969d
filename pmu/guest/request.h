// perf_event_attr, as the guest passes it.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "models/os/call.h"
#include "pmu/dictionary/event_list.h"
#include "pmu/sampling/config.h"

namespace pmusim {

struct EventRequest {
  perf_event_attr attributes{};
  EventChoice choice;
  bool never_counts = false;      // such as the dummy event
  std::uint64_t clock_start = 0;  // of the records' clock, in nanoseconds

  [[nodiscard]] bool samples() const { return attributes.sample_period != 0; }
  [[nodiscard]] bool wants(std::uint64_t sample_field) const {
    return has(attributes.sample_type, sample_field);
  }
  [[nodiscard]] bool is_software() const { return attributes.type == PERF_TYPE_SOFTWARE; }
  [[nodiscard]] bool is_software(perf_sw_ids which) const {
    return is_software() && attributes.config == which;
  }
  [[nodiscard]] std::uint64_t stamp_of(Time time) const { return clock_start + time / 1_ns; }
  [[nodiscard]] bool has_clock_of(const EventRequest& other) const {
    return attributes.use_clockid == other.attributes.use_clockid &&
           (attributes.use_clockid == 0 || attributes.clockid == other.attributes.clockid);
  }
};

// Throws the Errno that Linux gives.
EventRequest load_request(Call& call, VirtAddr address);
void check_period(const perf_event_attr& attributes, std::uint64_t period);

// The mechanism that takes the request's samples, and what it is asked for.
SamplerConfig sampler_for(const EventRequest& request, std::uint64_t time_scale);
SamplingPlan plan_for(const EventRequest& request, Hertz nominal, std::uint64_t time_scale);

}  // namespace pmusim
