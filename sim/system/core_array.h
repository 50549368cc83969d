#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "sim/system/link.h"
#include "sim/system/processor.h"
#include "sim/system/supervisor.h"

namespace pmusim {

// The SystemC shell of all the cores. It steps them in core order, a quantum at a time, and delivers timers
// and IPIs between quanta. A lone busy core runs on through every quantum in which nothing else happens,
// which gives the same result.
class CoreArray : public SteppedModule {
 public:
  CoreArray(const sc_core::sc_module_name& name, TimeKeeper& keeper, std::deque<Processor>& processors,
            SystemContext& system, Quanta quanta, Supervisor& supervisor);

  // Has the supervisor look at the machine after this quantum.
  void wake() { wake_at(quanta_.end_of(local_time())); }

  Inlet inlet;
  Outlet to_uncore{"to_uncore", keeper()};

 private:
  void step() override;
  void receive(const Message& message, Time at);
  // Whether no core, and nothing else in the machine, has anything to do.
  [[nodiscard]] bool quiet() const;
  Time run(CoreId core, Time horizon);
  [[nodiscard]] Time next_interruption() const;
  [[nodiscard]] Time next_event_of(CoreSet cores) const;

  std::deque<Processor>& processors_;
  SystemContext& system_;
  Quanta quanta_;
  Quanta longest_stretches_;
  Supervisor& supervisor_;
  Time reached_{};  // by the active cores, which later catch up on quanta in which nothing happened
  CoreSet active_;  // busy, or with work left in their caches
};

}  // namespace pmusim
