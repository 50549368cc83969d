#include "sim/system/simulation.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "sim/system/core_array.h"
#include "sim/system/gpu_module.h"
#include "sim/system/sc_main.h"
#include "sim/system/uncore_module.h"

namespace pmusim {
namespace {

// A quantum is the least time in which a message can reach a core: from an L3 slice, or from another core
// that was asked for a line.
Quanta quanta_of(const Machine& machine, const Uncore& uncore) {
  const Hertz fastest = machine.power.governor == Governor::Locked
                            ? machine.core.frequency
                            : std::max(machine.core.frequency, machine.power.pstates.max_frequency);
  return Quanta(std::min(uncore.least_slice_time(), Clock(fastest).time_of(machine.caches.snoop_latency)));
}

// Owns every part of the machine, and runs it once.
class System : SystemControl {
 public:
  System(const Machine& machine, const Program& program, const Symbols& symbols, Console& console,
         const SimulationOptions& options)
      : console_(console),
        pmu_({symbols, machine.cores, machine.core.width, machine.core.frequency, machine.pmu,
              options.spec.scaled_sampling(), options.samplers, options.spec.counting, options.spec.seed,
              machine.gpu.counters, [this] { announce_commits(); }}),
        power_(machine.power, machine.topology(), machine.core.frequency),
        roi_(options.spec.limits, program.has_start_marker),
        processes_(machine, symbols, console, options, pmu_, roi_),
        context_{machine, options, *this, processes_, pmu_, power_, roi_},
        processors_(make_processors()),
        uncore_({machine.topology(), machine.core.frequency, machine.caches.l2.latency, machine.l3,
                 machine.dram, machine.interconnect, options.removals}),
        quanta_(quanta_of(machine, uncore_)),
        supervisor_(context_, processors_, uncore_, quanta_),
        cores_module_("cores", time_keeper_, processors_, context_, quanta_, supervisor_),
        uncore_module_("uncore", time_keeper_, uncore_, quanta_),
        gpu_module_("gpu", time_keeper_, context_, program, supervisor_, cores_module_) {
    cores_module_.to_uncore.connect(uncore_module_.inlet);
    uncore_module_.to_cores.connect(cores_module_.inlet);
    for (Processor& processor : processors_)
      processor.core().memory().caches().expect_at_home = [this](LineAddr line) { uncore_.expect(line); };
  }

  SimulationResult run() {
    sc_core::sc_start();
    try {
      time_keeper_.rethrow_failure();
    } catch (const ProtocolError& error) {
      throw Error("{}. This is a fault in pmusim. The line's last messages, by their arrival:{}",
                  error.what(), uncore_.history_of(error.line));
    }
    const Time end = supervisor_.finish();
    processes_.finish(end);

    SimulationResult result{.ending = supervisor_.ending(),
                            .termination = processes_.termination(),
                            .skipped = roi_.progress().skipped,
                            .power = power_.report(),
                            .inputs = processes_.inputs()};
    if (result.termination && result.termination->signal != 0) {
      result.final_callers = pmu_.callers_of(result.termination->thread);
      for (const StuckThread& stuck : result.termination->deadlock)
        result.deadlock_callers.push_back(pmu_.callers_of(stuck.thread));
    }
    if (const std::optional<KernelFault>& fault = gpu_module_.driver().fault())
      result.final_callers = fault->callers;
    if (Gpu* gpu = gpu_module_.driver().gpu()) result.gpu_power = gpu->power_report(end);
    if (const std::uint64_t lost = pmu_.guest().lost())
      console_.warn(fmt::format("the program's perf_event rings were full, and lost {} records", lost));
    result.truth = pmu_.close(end);
    result.timeline = pmu_.timeline();
    result.sampler_logs = pmu_.sampler_logs();
    result.readings = pmu_.readings();
    for (const Truth::Phase& phase : result.truth.phases) result.elapsed += phase.elapsed;
    return result;
  }

 private:
  std::deque<Processor> make_processors() {
    std::deque<Processor> processors;
    for (const CoreId core : CoreSet::first(context_.machine.cores)) processors.emplace_back(core, context_);
    return processors;
  }

  void deliver_messages_at_once(CoreId sender) override {
    const auto collect_from = [this](Processor& processor) {
      auto& outbox = processor.core().memory().outbox();
      for (const auto& [cycle, message] : outbox) undelivered_.push_back(message);
      outbox.clear();
    };
    collect_from(processors_[raw(sender)]);
    for (std::size_t delivered = 0; delivered < undelivered_.size();) {
      const Message message = undelivered_[delivered++];  // a copy, since its answers join the same list
      if (is_for_home(message.kind)) {
        uncore_.answer_at_once(message, undelivered_);
      } else {
        Processor& recipient = processors_[raw(message.recipient())];
        recipient.core().memory().caches().handle_at_once(message);
        collect_from(recipient);
      }
    }
    undelivered_.clear();
  }

  void announce_commits() override {
    for (Processor& processor : processors_)
      if (processor.core().running()) processor.core().announce();
  }

  void set_gpu_fast_forwarding(bool fast_forwarding, Time now) override {
    gpu_module_.driver().set_fast_forwarding(fast_forwarding, now);
  }

  Console& console_;
  Pmu pmu_;
  PowerModel power_;
  RegionOfInterest roi_;
  Processes processes_;
  SystemContext context_;
  std::deque<Processor> processors_;
  Uncore uncore_;
  Quanta quanta_;
  Supervisor supervisor_;
  TimeKeeper time_keeper_{"time_keeper"};
  CoreArray cores_module_;
  UncoreModule uncore_module_;
  GpuModule gpu_module_;
  std::vector<Message> undelivered_;  // a member only to keep its memory
};

}  // namespace

SimulationResult simulate(const Machine& machine, const Program& program, const Symbols& symbols,
                          Console& console, const SimulationOptions& options) {
  SimulationResult result;
  run_as_sc_main(
      [&] { result = std::make_unique<System>(machine, program, symbols, console, options)->run(); });
  return result;
}

}  // namespace pmusim
