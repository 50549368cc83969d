// What a run folder says about its run. docs/run-folder.md describes the files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/os/launch.h"
#include "models/power/report.h"
#include "pmu/dictionary/top_down_leaf.h"
#include "pmu/exact/truth.h"
#include "sim/run/envelope.h"
#include "support/ratio.h"

namespace pmusim {

inline constexpr int kRunFormat = 2;

enum class RunEnding : std::uint8_t {
  Unfinished,
  Exit,
  Signal,
  MaxInstructions,
  MaxCycles,
  Interrupted,
  Count
};

std::string_view name_of(RunEnding ending);

constexpr bool is_complete(RunEnding ending) {
  return ending == RunEnding::Exit || ending == RunEnding::Signal || ending == RunEnding::MaxInstructions;
}

struct GuestFault {
  int signal = 0;
  std::string reason;
  ModuleAddr address{};
  std::vector<ModuleAddr> callers;  // return addresses, innermost first
  ThreadId thread{};

  struct Stuck {
    StuckThread wait;
    std::vector<ModuleAddr> callers;
  };
  std::vector<Stuck> deadlock;
};

// The contents of run.json.
struct RunRecord {
  RunEnding ending = RunEnding::Unfinished;
  std::optional<int> exit_code;  // only if the guest ended
  std::optional<GuestFault> fault;
  double seconds = 0;
  double kernel_seconds = 0;  // the sum of the kernels' own times
  EnumArray<Event, std::uint64_t> events;
  std::uint64_t skipped = 0;
  PowerReport power;
  std::optional<PowerReport> gpu_power;
  Truth::Requests requests;
  Envelope envelope;

  [[nodiscard]] double joules() const { return power.joules() + (gpu_power ? gpu_power->joules() : 0); }
};

// The contents of host.json.
struct HostUsage {
  double seconds = 0;
  double cpu_seconds = 0;
  Bytes peak_memory{};
  double instructions_per_second = 0;
  std::vector<std::string> warnings;  // which may depend on what else the host has
};

std::string to_json_text(const RunRecord& record);
std::string to_json_text(const HostUsage& usage);

// Whether some release of pmusim wrote this run.json.
bool is_run_record(const std::filesystem::path& file);
bool is_unfinished_record(const std::filesystem::path& file);

// Whichever release wrote it. None if there is no such file.
std::vector<std::string> samplers_named_in(const std::filesystem::path& file);

HostUsage read_host_usage(const std::filesystem::path& file);

// Throws Error if the file is missing, damaged or from a newer release.
RunRecord read_run_record(const std::filesystem::path& file);

}  // namespace pmusim
