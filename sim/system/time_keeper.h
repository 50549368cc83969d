#pragma once

#include <algorithm>
#include <exception>
#include <systemc>
#include <vector>

#include "support/units.h"

namespace pmusim {

// SystemC's default resolution is the picosecond, as ours is.
inline Time to_time(const sc_core::sc_time& time) { return Time{time.value()}; }
inline sc_core::sc_time to_sc_time(Time time) { return sc_core::sc_time::from_value(raw(time)); }
inline Time kernel_time_of(const sc_core::sc_object& object) {
  return to_time(object.simcontext()->time_stamp());
}

class SteppedModule;

// The one process that steps the modules, each at the time that it has asked for. They take turns every few
// nanoseconds, and a turn through the kernel costs more than most steps. So this uses TLM-2.0's temporal
// decoupling: their common local time runs ahead of the kernel's, which catches up once in a global quantum.
class TimeKeeper : public sc_core::sc_module {
 public:
  explicit TimeKeeper(const sc_core::sc_module_name& name);

  // Of those that are due together, the one that enrolled first steps first.
  void enrol(SteppedModule& module) { modules_.push_back(&module); }

  [[nodiscard]] Time now() const { return now_; }
  // When some module next has anything to do, or kNever.
  [[nodiscard]] Time next_activity() const;

  // Ends the simulation after this step.
  void stop() { stopped_ = true; }
  // SystemC would turn an exception into a report of its own, so this keeps it, and stops.
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  SC_HAS_PROCESS(TimeKeeper);
  void run();
  [[nodiscard]] SteppedModule& next_due() const;

  std::vector<SteppedModule*> modules_;
  Time now_{};
  bool stopped_ = false;
  std::exception_ptr failure_;
};

// A module that steps at the start, and whenever it has asked to.
class SteppedModule : public sc_core::sc_module {
 protected:
  SteppedModule(const sc_core::sc_module_name& name, TimeKeeper& keeper) : sc_module(name), keeper_(keeper) {
    keeper.enrol(*this);
  }

  [[nodiscard]] TimeKeeper& keeper() const { return keeper_; }
  [[nodiscard]] Time local_time() const { return keeper_.now(); }
  // Of several times, the earliest wins.
  void wake_at(Time time) { alarm_ = std::min(alarm_, time); }

 private:
  friend TimeKeeper;
  virtual void step() = 0;

  TimeKeeper& keeper_;
  Time alarm_{};
};

}  // namespace pmusim
