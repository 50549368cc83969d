#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "pmu/gpu/gpu_counters.h"
#include "pmu/gpu/warp_sampler.h"
#include "workloads/elf/symbols.h"

namespace pmusim {

// Where the host is when it queues a command.
struct HostPlace {
  PhaseId phase{};
  std::vector<ModuleAddr> stack;  // innermost first
};

// Counts the GPU's events exactly, by launch and by statement. What was queued while fast-forwarding counts
// for nothing.
class GpuPmu final : public GpuProbe {
 public:
  static constexpr std::size_t kMostSpans = 4096;

  // `fast_forwarded` is the time so far outside the region of interest.
  GpuPmu(std::function<HostPlace(ThreadId)> place_of, const Time& fast_forwarded)
      : place_of_(std::move(place_of)), fast_forwarded_(fast_forwarded) {}

  void add(WarpSampler sampler) { samplers_.push_back(std::move(sampler)); }
  void count_with(const GpuCounters& counters) { counters_.emplace(counters); }

  void queued(const DeviceCommand& command) override;
  void ended(CommandId command, Time start, Time end) override;
  void begin_cycle(Time now, Time length) override;
  void warp_started(unsigned sm, unsigned slot, Cycles at) override;
  void issued(const WarpIssue& issue) override;
  void occurred(const DeviceSite& site, Event event, std::uint64_t count) override;

  [[nodiscard]] const Counts& totals() const { return totals_; }
  void add_to(Truth& truth, const Symbols& symbols);

 private:
  static constexpr std::size_t kFirstEvent = raw(Event::GpuCycles);

  struct Statement {
    ModuleAddr pc{};
    std::array<std::uint64_t, kCountOf<Event> - kFirstEvent> events{};
  };

  // Those of one kernel in one phase, by their number.
  using Statements = std::vector<Statement>;

  struct Queued {
    DeviceCommand command;
    Truth::DeviceRow* row = nullptr;
    Statements* statements = nullptr;
  };

  // Null if the launch is not measured.
  Statement* statement_at(const DeviceSite& site) {
    if (site.launch != recent_id_) [[unlikely]]
      turn_to(site.launch);
    if (!recent_) return nullptr;
    Statements& statements = *recent_->statements;
    if (raw(site.instruction) >= statements.size()) [[unlikely]]
      statements.resize(raw(site.instruction) + 1);
    statements[raw(site.instruction)].pc = site.pc;
    return &statements[raw(site.instruction)];
  }

  void turn_to(std::optional<CommandId> launch);
  void add(Statement& statement, Event event, std::uint64_t count) {
    statement.events[raw(event) - kFirstEvent] += count;
    totals_.events[event] += count;
  }

  std::function<HostPlace(ThreadId)> place_of_;
  const Time& fast_forwarded_;
  std::map<std::tuple<PhaseId, ThreadId, Work, LaunchShape, std::vector<ModuleAddr>>, Truth::DeviceRow> rows_;
  std::map<std::pair<PhaseId, ModuleAddr>, Statements> statements_;
  std::map<CommandId, Queued> queued_;
  // The launch that was counted last. Its row has yet to get what the totals have gained since it became
  // that.
  std::optional<CommandId> recent_id_;
  Queued* recent_ = nullptr;
  Counts totals_before_recent_;
  std::vector<Truth::DeviceSpan> spans_;
  Time busy_until_{};
  Time now_{};
  Counts totals_;
  std::vector<WarpSampler> samplers_;
  std::optional<GpuCounters> counters_;
};

}  // namespace pmusim
