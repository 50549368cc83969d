#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "pmu/sampling/sample.h"
#include "workloads/elf/symbols.h"

namespace pmusim {

// A sample, with its addresses in the modules that the file's mappings say.
struct StoredSample {
  Event event{};
  ModuleAddr ip{};
  std::uint64_t period = 0;
  Time time{};
  CoreId core{};
  ThreadId thread{};
  std::span<const ModuleAddr> callers;  // return addresses, innermost first
};

// Streams the samples of a file that PerfDataWriter wrote. Throws Error if it is damaged.
void read_perf_data(const std::filesystem::path& file, const Symbols& symbols,
                    const std::function<void(const StoredSample&)>& take);

// Whether its samples are yet to be unwound, as `read_perf_data` does.
bool has_stack_dumps(const std::filesystem::path& file, const Symbols& symbols);
// The same file with their callers in place of their stacks, for a perf that cannot unwind them.
void copy_with_call_chains(const std::filesystem::path& file, const Symbols& symbols,
                           const std::filesystem::path& copy);

}  // namespace pmusim
