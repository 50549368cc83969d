#pragma once

#include <cstdint>

#include "models/core/core.h"
#include "models/core/fast_forwarder.h"
#include "models/core/watchdog.h"
#include "models/isa/marker.h"
#include "models/os/assignment.h"
#include "sim/system/quanta.h"
#include "sim/system/system_context.h"

namespace pmusim {

// A core with its clock, doing what the operating system assigns: a thread, kernel work or nothing.
class Processor {
 public:
  Processor(CoreId id, SystemContext& system);

  // A message ends its stretch with the quantum in which it leaves.
  void keep_to(Quanta quanta);

  enum class Stretch : std::uint8_t {
    Finished,      // it reached the horizon
    Paused,        // short of it, mostly to send messages
    CalledKernel,  // which may have woken other cores
  };

  // Runs the cycles that start before `horizon`.
  Stretch run_until(Time horizon);
  // When it next has anything to do, unless it gets an IPI or a message arrives.
  [[nodiscard]] Time next_event() const;
  [[nodiscard]] Time now() const { return clock_.time_of(core_.now()); }
  [[nodiscard]] Time last_cycle() const { return clock_.time_of(core_.now() - 1_cycles); }
  [[nodiscard]] bool busy() const { return state_ != State::Idle && state_ != State::Parked; }

  void receive_ipi(Time time);
  void follow_power_model(Time time);
  void receive(const Message& message, Time at) { core_.memory().receive(message, clock_.cycle_at(at)); }
  // Calls `send(message, departure)` for each message that it has to send.
  void drain_outbox(const auto& send) {
    for (const auto& [cycle, message] : core_.memory().outbox()) send(message, clock_.time_of(cycle));
    core_.memory().outbox().clear();
  }

  // Stops as soon as it can, since the region of interest has ended.
  void park();
  // Runs on the functional model, at an instruction a nanosecond. Returns how far it came.
  Time fast_forward(Time from, Time until);
  // Goes back to detailed simulation.
  void resume(Time time);
  // At the end of the run.
  void stop();

  Core& core() { return core_; }
  [[nodiscard]] const Core& core() const { return core_; }

 private:
  enum class State : std::uint8_t {
    Idle,    // asleep, until an IPI
    Parked,  // without an assignment, while the machine fast-forwards or once the run has ended
    Halted,  // waking, or changing its frequency
    Kernel,
    User,
  };
  static constexpr bool has_deadline(State state) { return state == State::Halted || state == State::Kernel; }
  static constexpr bool counts_cycles(State state) { return state == State::Kernel || state == State::User; }

  [[noreturn]] void report(const StuckCore& stuck) const;
  void run_core(Cycles end);
  void run_core_and_poll(Cycles end);
  [[nodiscard]] bool polls_samplers() const { return state_ == State::User && system_.pmu.may_interrupt(); }

  [[nodiscard]] bool needs_assignment() const;
  void end_assignment();
  void end_kernel_work();
  void dispatch();
  void choose_assignment();
  void enter_handler();
  void start_assignment();
  void halt_for(Time start, Time span);
  void set_frequency(Hertz frequency);
  void serve(const Trap& trap, Time time);
  void mark(Marker marker, const Hart& hart, Time time);

  [[nodiscard]] bool is_removed(Cause cause, ThreadId thread) const;
  [[nodiscard]] ThreadId next_thread() const { return processes_.thread_for(id_); }
  [[nodiscard]] Context context() const;
  void take_assignment(Time time);
  void resume_faults();

  CoreId id_;
  SystemContext& system_;
  Processes& processes_;
  std::shared_ptr<AddressSpace> memory_;  // of its latest thread, whose stores may still be draining
  bool is_observed_;                      // it runs a rank, not a neighbour
  Hertz frequency_;                       // as the power model has it
  Clock clock_;
  bool removes_base_;  // some removal speeds code up, by speeding up the clock
  FaultMeter faults_;
  Core core_;
  FastForwarder fast_forwarder_;
  State state_ = State::Idle;
  Assignment assignment_;
  std::uint64_t interrupts_ = 0;  // of intrusive samplers, not yet handled
  bool in_handler_ = false;
  Cycles kernel_entered_{};
  Cycles deadline_{};  // at which a state that has one ends
  Cycles unhalted_cycles_{};
  std::uint64_t fast_forwarded_ = 0;  // instructions
};

}  // namespace pmusim
