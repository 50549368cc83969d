// sim/machine/parameters.cpp gives each field its key, range and meaning.
#pragma once

#include "models/memory/config.h"
#include "support/units.h"

namespace pmusim {

struct SchedulerConfig {
  Cycles switch_latency{};
  Cycles wakeup_latency{};
  Cycles migration_latency{};
  Time time_slice{};
};

struct NoiseConfig {
  bool enabled = false;
  Time tick_period{};
  Cycles tick_latency{};
  Time daemon_period{};  // a mean, as is daemon_burst
  Cycles daemon_burst{};
};

struct StorageConfig {
  Time latency{};
  BytesPerSecond bandwidth{};
  Time fsync_latency{};
  unsigned queue_depth = 0;
  Bytes read_ahead{};
  bool inputs_cached = false;
};

struct OsConfig {
  Cycles syscall_latency{};
  Bytes copy_per_cycle{};
  Cycles signal_latency{};
  Cycles page_fault_latency{};
  Bytes clear_per_cycle{};
  Cycles fork_latency{};
  Cycles fork_page_latency{};
  Cycles exec_latency{};
  unsigned most_threads = 0;
  std::uint64_t time_scale = 1;  // by which the program's timers are shortened
  SchedulerConfig scheduler;
  NoiseConfig noise;
  StorageConfig storage;
  MemoryConfig memory;
};

}  // namespace pmusim
