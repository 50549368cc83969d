#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/probe/event.h"
#include "support/toml_node.h"
#include "support/units.h"

namespace pmusim {

struct PmuConfig {
  Cycles skid{};
  unsigned counters = 0;  // programmable ones
  Time rotation{};
  Time tick{};
  Cycles handler_latency{};
  Bytes handler_footprint{};
};

// What a sampler counts down.
enum class Trigger : std::uint8_t { Event, CpuCycles, Operations, Timer, Warps };
// How it finds an instruction after the overflow.
enum class Capture : std::uint8_t { Owner, Interrupt, NextEvent, Dispatch, Added };
// The hardware's own randomness in the low bits of each count: a count starts from a random value, or its
// period has random bits in place of its own.
enum class Jitter : std::uint8_t { None, Start, Reload };
// The latency that a record holds: any access's, that of a load's miss in the L1, or any instruction's.
enum class Weight : std::uint8_t { Access, Miss, Operation };
enum class Unwinder : std::uint8_t { Exact, FramePointer, LinuxFramePointer, BranchRecord, Dwarf };

// perf's default and its limit, for the copy of the stack that DWARF is unwound in.
inline constexpr Bytes kUsualStackDump = 8_KiB;
inline constexpr Bytes kLargestStackDump{65'528};

// A sampler's mechanism. docs/samplers.md describes the keys of its file.
struct SamplerConfig {
  std::string name;
  std::string description;
  Trigger trigger{};
  Capture capture{};
  std::optional<Cycles> delay;  // none for pmu.skid
  std::uint64_t period = 0;     // of the GPU's sampler, in an SM's cycles
  bool random_period = false;
  Jitter jitter{};
  unsigned jitter_bits = 0;
  bool memory = false;
  Weight weight{};
  Cycles min_latency{};
  Unwinder stacks{};
  Bytes stack_dump = kUsualStackDump;
  unsigned branch_records = 0;
  std::uint64_t max_rate = 0;  // 0 for no limit, as for the next
  std::uint64_t buffer = 0;
  std::uint64_t records_per_interrupt = 1;

  [[nodiscard]] bool can_sample(Event event) const;
  // The event that its samples are of, when it is asked for `event`. One that counts operations knows no
  // time.
  [[nodiscard]] Event recorded_event(Event event) const;
  // Whether it counts `event`, or else counts something other and keeps the instructions that have `event`.
  [[nodiscard]] bool counts(Event event) const;
};

std::vector<std::string> sampler_names();
const std::vector<std::string>& unwinder_names();
// `source` is one of those names or a TOML file, and may end in changes such as `:random_period=true`. Throws
// Error.
SamplerConfig load_sampler(const std::string& source);
SamplerConfig read_sampler(const std::string& name, const TomlNode& table);
// Every key, as a file that reads as the same sampler.
std::string to_toml(const SamplerConfig& sampler);

// What every sampler of a run is asked for.
struct SamplingPlan {
  std::vector<Event> events{Event::CpuCycles};
  std::uint64_t period = 10007;
  std::uint64_t frequency = 0;  // samples a second, in place of a period
  bool call_stacks = false;
  bool branches = false;
  bool user_only = false;
  bool intrusive = false;
  Bytes stack_dump{};  // if not 0, samples have registers and so much of the stack in place of their callers
};

// With the events that the sampler records, and without those of the other side, the GPU or the cores.
SamplingPlan plan_for(const SamplerConfig& sampler, SamplingPlan plan);

constexpr bool is_time(Event event) { return event == Event::CpuCycles || event == Event::RefCycles; }

}  // namespace pmusim
