#include "pmu/perf_data/attributes.h"

#include <algorithm>
#include <array>

#include "pmu/perf_data/format.h"

namespace pmusim {
namespace {

struct PerfEncoding {
  Event event;
  perf_type_id type;
  std::uint64_t config;
};

constexpr PerfEncoding hardware(Event event, perf_hw_id id) { return {event, PERF_TYPE_HARDWARE, id}; }

constexpr PerfEncoding cache(Event event, std::uint64_t which, std::uint64_t operation,
                             std::uint64_t result) {
  return {event, PERF_TYPE_HW_CACHE, which | operation << 8 | result << 16};
}

constexpr auto kLoad = PERF_COUNT_HW_CACHE_OP_READ;
constexpr auto kStore = PERF_COUNT_HW_CACHE_OP_WRITE;
constexpr auto kAccess = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
constexpr auto kMiss = PERF_COUNT_HW_CACHE_RESULT_MISS;

// The events that Linux has a generic code for. The others are raw.
constexpr std::array kGeneric{
    hardware(Event::CpuCycles, PERF_COUNT_HW_CPU_CYCLES),
    hardware(Event::Instructions, PERF_COUNT_HW_INSTRUCTIONS),
    hardware(Event::RefCycles, PERF_COUNT_HW_REF_CPU_CYCLES),
    hardware(Event::Branches, PERF_COUNT_HW_BRANCH_INSTRUCTIONS),
    hardware(Event::BranchMisses, PERF_COUNT_HW_BRANCH_MISSES),
    hardware(Event::CacheReferences, PERF_COUNT_HW_CACHE_REFERENCES),
    hardware(Event::CacheMisses, PERF_COUNT_HW_CACHE_MISSES),
    hardware(Event::StalledFrontend, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND),
    hardware(Event::StalledBackend, PERF_COUNT_HW_STALLED_CYCLES_BACKEND),
    cache(Event::L1dLoads, PERF_COUNT_HW_CACHE_L1D, kLoad, kAccess),
    cache(Event::L1dLoadMisses, PERF_COUNT_HW_CACHE_L1D, kLoad, kMiss),
    cache(Event::L1dStores, PERF_COUNT_HW_CACHE_L1D, kStore, kAccess),
    cache(Event::L1dStoreMisses, PERF_COUNT_HW_CACHE_L1D, kStore, kMiss),
    cache(Event::L1iMisses, PERF_COUNT_HW_CACHE_L1I, kLoad, kMiss),
    cache(Event::LlcLoads, PERF_COUNT_HW_CACHE_LL, kLoad, kAccess),
    cache(Event::LlcLoadMisses, PERF_COUNT_HW_CACHE_LL, kLoad, kMiss),
    cache(Event::LlcStores, PERF_COUNT_HW_CACHE_LL, kStore, kAccess),
    cache(Event::LlcStoreMisses, PERF_COUNT_HW_CACHE_LL, kStore, kMiss),
    cache(Event::DtlbLoadMisses, PERF_COUNT_HW_CACHE_DTLB, kLoad, kMiss),
    cache(Event::DtlbStoreMisses, PERF_COUNT_HW_CACHE_DTLB, kStore, kMiss),
    cache(Event::ItlbMisses, PERF_COUNT_HW_CACHE_ITLB, kLoad, kMiss),
    cache(Event::RemoteDramReads, PERF_COUNT_HW_CACHE_NODE, kLoad, kMiss),
    PerfEncoding{Event::ContextSwitches, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    PerfEncoding{Event::Migrations, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    PerfEncoding{Event::PageFaults, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
};

PerfEncoding encoding_of(Event event) {
  const auto* const generic = std::ranges::find(kGeneric, event, &PerfEncoding::event);
  return generic != kGeneric.end() ? *generic : PerfEncoding{event, PERF_TYPE_RAW, raw(event)};
}

}  // namespace

std::optional<Event> event_encoded_as(std::uint32_t type, std::uint64_t config) {
  if (type == PERF_TYPE_RAW && config < raw(Event::GpuCycles)) return static_cast<Event>(config);
  for (const PerfEncoding& each : kGeneric)
    if (each.type == type && each.config == config) return each.event;
  if (type == PERF_TYPE_HW_CACHE && (config & 0xffff) == PERF_COUNT_HW_CACHE_BPU && config >> 16 <= kMiss)
    return config >> 16 == kMiss ? Event::BranchMisses : Event::Branches;
  return std::nullopt;
}

perf_event_attr sampling_attributes(Event event, const SamplingPlan& plan, bool memory,
                                    std::uint64_t registers) {
  const PerfEncoding encoding = encoding_of(event);
  perf_event_attr attributes{};
  attributes.type = encoding.type;
  attributes.size = kPerfAttrSize;
  attributes.config = encoding.config;
  attributes.sample_period = plan.frequency != 0 ? plan.frequency : plan.period;
  attributes.freq = plan.frequency != 0 ? 1 : 0;
  attributes.sample_type = kPerfSampleType;
  if (plan.call_stacks) attributes.sample_type |= PERF_SAMPLE_CALLCHAIN;
  if (memory) attributes.sample_type |= kPerfMemoryFields;
  if (plan.stack_dump != 0_B) {
    attributes.sample_type |= kPerfUserStateFields;
    attributes.sample_regs_user = registers;
    attributes.sample_stack_user = static_cast<std::uint32_t>(plan.stack_dump);
    attributes.exclude_callchain_user = 1;
  }
  if (plan.branches) {
    attributes.sample_type |= PERF_SAMPLE_BRANCH_STACK;
    attributes.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
  }
  attributes.sample_id_all = 1;
  if (event == plan.events.front())  // as with perf record, the first event brings the side band
    attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = attributes.task =
        attributes.context_switch = 1;
  // Otherwise perf warns that it has no map of the kernel.
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return attributes;
}

}  // namespace pmusim
