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

}  // namespace pmusim
