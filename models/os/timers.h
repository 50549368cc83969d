#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "models/base/ids.h"
#include "models/base/random.h"
#include "models/os/config.h"
#include "models/os/signals.h"

namespace pmusim {

struct Kernel;

struct Timer {
  // Ticks and UserTicks advance a whole tick at a time, for each thread that the tick finds running.
  enum class Clock : std::uint8_t { Elapsed, ThreadCpu, ProcessCpu, Ticks, UserTicks };

  Clock clock = Clock::Elapsed;
  bool is_calendar = false;  // its absolute times count from 1970
  ThreadId measured{};       // by ThreadCpu
  std::optional<SignalInfo> signal;
  ThreadId target = ThreadId::None;  // None for the process
  Time expiry = kNever<Time>;
  Time interval{};
  Time lag{};                 // of its first expiry behind its beat, which may have begun before the run
  std::uint64_t overrun = 0;  // expiries since the signal that is pending
  std::uint32_t last_overrun = 0;

  [[nodiscard]] bool counts_ticks() const { return clock == Clock::Ticks || clock == Clock::UserTicks; }
};

// A process's timers. Those on the elapsed time are exact, and those on CPU time are looked at once a tick.
class Timers {
 public:
  // setitimer's three have these ids, and timer_create's count up from 0.
  static constexpr int id_of_interval_timer(int which) { return -1 - which; }

  Timers(Process& process, std::uint64_t seed);

  // These throw Errno.
  int create(const Timer& timer);
  Timer& operator[](int id);
  void remove(int id);
  // For exec, which keeps only those of setitimer.
  void remove_created();
  void stop();

  [[nodiscard]] Time reading_of(const Timer& timer, Time now) const;
  // Both spans are as the program knows them, before the time scale. kNever disarms.
  // `overdue` is by how much an absolute expiry lies in the past.
  void arm(Timer& timer, Time span, Time interval, Time overdue, Time now);
  [[nodiscard]] std::pair<Time, Time> setting_of(const Timer& timer, Time now) const;
  void note_delivery(SignalInfo& info);

  [[nodiscard]] Time next() const;
  void advance(Time now);
  // Idle cores have no tick.
  void leave_idle(Time now);
  [[nodiscard]] bool may_wake_a_thread() const { return next_expiry_ != kNever<Time>; }

 private:
  void tick(Time now);
  void expire(int id, Timer& timer, Thread& running, Time now);
  void plan();

  Process& process_;
  Kernel& kernel_;
  Random random_;
  std::map<int, Timer> timers_;
  int created_ = 0;
  Time next_expiry_ = kNever<Time>;  // on the elapsed time
  bool needs_ticks_ = false;
  Time next_tick_{};
  Time ticked_{};
  Time ticked_in_user_code_{};
};

}  // namespace pmusim
