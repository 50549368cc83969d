// The records of a guest's ring, with the fields that it has asked for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/os/mapped_memory.h"
#include "pmu/guest/request.h"
#include "pmu/perf_data/user_state.h"
#include "pmu/sampling/sample.h"

namespace pmusim {

// The process's number lies in the low half. An idle core has 0.
inline std::uint64_t ids_of(const Thread* thread) {
  return thread ? static_cast<std::uint64_t>(thread->number()) << 32 | thread->process->number() : 0;
}

// Where and when a record other than a sample is made.
struct Occasion {
  const Thread* thread = nullptr;
  CoreId core{};
  Time time{};
};

// `counts` is what `read` would give.
std::string sample_record(const EventRequest& request, std::uint64_t id, const Sample& sample,
                          const RecordWords& counts, const Thread& thread);
std::string other_record(const EventRequest& request, std::uint64_t id, perf_event_type type,
                         RecordWords body, const Occasion& where, std::uint16_t misc = 0);
// The body of PERF_RECORD_MMAP, or of its second version. A build id takes the place of the inode.
RecordWords mapping_body(const EventRequest& request, const Thread& thread, const Mapping& mapping,
                         std::span<const std::byte> build_id);

}  // namespace pmusim
