#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "models/isa/code_table.h"
#include "pmu/counting/counter_bank.h"
#include "pmu/exact/exact_pmu.h"
#include "pmu/exact/request_log.h"
#include "pmu/exact/sharing_table.h"
#include "pmu/exact/spin_watcher.h"
#include "pmu/exact/stack_cells.h"
#include "pmu/gpu/gpu_pmu.h"
#include "pmu/guest/guest_pmu.h"
#include "pmu/machine/process_log.h"
#include "pmu/machine/slicer.h"
#include "pmu/sampling/sampler.h"

namespace pmusim {

struct PmuSetup {
  const Symbols& symbols;
  unsigned cores = 1;
  unsigned width = 1;
  Hertz nominal_frequency{};
  PmuConfig config;
  SamplingPlan plan;
  std::vector<AttachedSampler> samplers;
  CountingPlan counting;
  std::uint64_t seed = 0;
  unsigned gpu_counters = 0;
  // Has the running cores announce what they have committed. Called only once the guest has opened a counter.
  std::function<void()> announce_commits;
};

// All that watches a machine: each core's exact PMU and samplers, and the threads' times and waits.
class Pmu {
 public:
  static constexpr std::size_t kMostPhases = 256;  // the last takes all further names

  static constexpr std::size_t kMostPhaseChanges = 4096;  // on the timeline

  explicit Pmu(PmuSetup setup);

  ThreadObserver& thread_observer() { return threads_; }
  std::vector<TaskWatcher*> task_watchers() { return {&processes_, &guest_}; }
  Probe& probe(CoreId core) { return cores_[raw(core)]; }

  GuestPmu& guest() { return guest_; }
  GpuProbe& gpu_probe() { return gpu_; }
  [[nodiscard]] std::uint64_t warp_instructions() const {
    return gpu_.totals().events[Event::GpuWarpInstructions];
  }

  // The process has one phase at a time. Batches that come later belong to it.
  void enter_phase(std::string_view name, Time now);
  void begin_request(ThreadId thread, Time now) { requests_.begin(thread, now); }
  void end_request(ThreadId thread, Time now) { requests_.end(thread, now, !fast_forwarding_); }
  // Fast-forwarded time counts for no phase, thread, wait or request.
  void set_fast_forwarding(bool fast_forwarding, Time now);

  // Return addresses, innermost first, as of the thread's last batch.
  std::vector<ModuleAddr> callers_of(ThreadId thread);
  // The instruction at which the thread halted, and then an address within each call that led there.
  std::vector<ModuleAddr> stack_of(ThreadId thread);

  [[nodiscard]] bool may_interrupt() const { return setup_.plan.intrusive || guest_.may_interrupt(); }
  // How many interrupts the core's samplers, and the guest's, have raised since the last call.
  std::uint64_t take_interrupts(CoreId core);

  [[nodiscard]] const std::vector<SamplerLog>& sampler_logs() const { return sampler_logs_; }
  [[nodiscard]] const Readings& readings() const { return readings_; }

  // Ends the run. Every core must have halted.
  Truth close(Time now);
  // Complete only after `close`.
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

 private:
  void add_core(CoreId core);
  void add_gpu();
  void settle(Time now);

  PmuSetup setup_;
  Time fast_forwarded_{};
  Timeline timeline_;
  ExactProfile profile_;
  Slicer slicer_;
  ThreadProfiles threads_;
  ProcessLog processes_;
  SharingTable sharing_;
  SpinWatcher spins_;
  RequestLog requests_;
  std::deque<ExactPmu> cores_;
  std::deque<StackCells> cells_;
  std::vector<SamplerLog> sampler_logs_;       // by sampler, then event
  std::vector<std::deque<Sampler>> samplers_;  // by core
  std::deque<CounterBank> banks_;
  Readings readings_;
  GpuPmu gpu_;
  GuestPmu guest_;
  std::vector<Truth::Phase> phases_{1};
  Time settled_{};
  bool fast_forwarding_ = false;
};

}  // namespace pmusim
