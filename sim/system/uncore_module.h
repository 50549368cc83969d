#pragma once

#include "models/uncore/uncore.h"
#include "sim/system/link.h"
#include "sim/system/quanta.h"

namespace pmusim {

// The SystemC shell of the uncore. It runs each quantum just after the cores have.
class UncoreModule : public SteppedModule {
 public:
  UncoreModule(const sc_core::sc_module_name& name, TimeKeeper& keeper, Uncore& uncore, Quanta quanta)
      : SteppedModule(name, keeper),
        inlet("inlet",
              [this](const Message& message, Time at) {
                uncore_.inject(message, at);
                pass_on();
              }),
        uncore_(uncore),
        quanta_(quanta) {}

  Inlet inlet;
  Outlet to_cores{"to_cores", keeper()};

 private:
  void step() override {
    if (local_time() != Time{}) uncore_.run_until(quanta_.end_of(local_time()));
    pass_on();
  }

  void pass_on() {
    for (const auto& [arrival, message] : uncore_.to_cores) to_cores.send(message, arrival);
    uncore_.to_cores.clear();
    wake_at(quanta_.start_of(uncore_.next_event()) + 1_ps);
  }

  Uncore& uncore_;
  Quanta quanta_;
};

}  // namespace pmusim
