#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "models/os/launch.h"
#include "models/os/module_registry.h"
#include "models/power/report.h"
#include "models/probe/removal.h"
#include "pmu/counting/counter_bank.h"
#include "pmu/exact/timeline.h"
#include "pmu/sampling/config.h"
#include "pmu/sampling/sample.h"
#include "pmu/sampling/sampler_log.h"
#include "sim/machine/machine.h"
#include "sim/spec/run_spec.h"
#include "workloads/elf/program.h"
#include "workloads/elf/symbols.h"

namespace pmusim {

class TaskWatcher;

struct Progress {
  std::uint64_t instructions = 0;
  Cycles cycles{};
  std::uint64_t skipped = 0;  // instructions that were fast-forwarded
};

// A run, and what it is connected to.
struct SimulationOptions {
  const RunSpec& spec;
  ProcessOptions process;
  ModuleRegistry& modules;  // which adds to the symbols as the run goes on
  std::vector<std::filesystem::path> neighbours;
  std::vector<AttachedSampler> samplers;
  std::vector<TaskWatcher*> watchers;
  Removals removals;
  // The frame of a stack, innermost first, to which its kernel time and waits belong. Needed only with
  // removals.
  std::function<ModuleAddr(std::span<const ModuleAddr>)> owner_of_stack;
  bool skip_idle_cycles = true;  // off only to show that it changes nothing
  // Called every few host milliseconds. Returning false stops the run.
  std::function<bool(const Progress&)> keep_going;
  // Called just before `keep_going`. Once it returns true, the rest of the program is fast-forwarded.
  std::function<bool()> gives_up;
};

enum class Ending : std::uint8_t { Terminated, InstructionLimit, CycleLimit, Stopped };

struct SimulationResult {
  Ending ending{};
  std::optional<Termination> termination;
  std::vector<ModuleAddr> final_callers;                  // return addresses at the end, innermost first
  std::vector<std::vector<ModuleAddr>> deadlock_callers;  // the same for each of Termination::deadlock
  Time elapsed{};                                         // without what was fast-forwarded
  std::uint64_t skipped = 0;                              // instructions outside the region of interest
  PowerReport power;
  std::optional<PowerReport> gpu_power;  // if it was used
  Truth truth;
  Timeline timeline;
  std::vector<SamplerLog> sampler_logs;
  Readings readings;
  HostInputs inputs;
};

// `machine` is what `cluster_of` gave. SystemC elaborates once, so a process can call this once. Errors from
// sinks and the console pass through.
SimulationResult simulate(const Machine& machine, const Program& program, const Symbols& symbols,
                          Console& console, const SimulationOptions& options);

}  // namespace pmusim
