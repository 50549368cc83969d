#include "models/os/timers.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "models/os/kernel.h"

namespace pmusim {

Timers::Timers(Process& process, std::uint64_t seed)
    : process_(process), kernel_(process.kernel), random_(seed, RandomStream::Ticks) {
  timers_[id_of_interval_timer(0)] = {.signal = SignalInfo{Signal::Alarm}};
  timers_[id_of_interval_timer(1)] = {.clock = Timer::Clock::UserTicks,
                                      .signal = SignalInfo{Signal::VirtualAlarm}};
  timers_[id_of_interval_timer(2)] = {.clock = Timer::Clock::Ticks, .signal = SignalInfo{Signal::Profiling}};
  next_tick_ = Time{random_.below(std::max<std::uint64_t>(raw(kernel_.config.noise.tick_period), 1))};
}

int Timers::create(const Timer& timer) {
  constexpr std::size_t kMostTimers = 4096;
  require(timers_.size() < kMostTimers, EAGAIN);
  timers_[created_] = timer;
  return created_++;
}

Timer& Timers::operator[](int id) {
  require(timers_.contains(id), EINVAL);
  return timers_[id];
}

void Timers::remove(int id) {
  require(timers_.erase(id) != 0, EINVAL);
  plan();
}

void Timers::remove_created() {
  timers_.erase(timers_.lower_bound(0), timers_.end());
  plan();
}

void Timers::stop() {
  for (auto& [id, timer] : timers_) timer.expiry = kNever<Time>;
  plan();
}

Time Timers::reading_of(const Timer& timer, Time now) const {
  const auto& threads = kernel_.threads.all();
  switch (timer.clock) {
    case Timer::Clock::ThreadCpu:
      return threads.contains(timer.measured) ? threads.at(timer.measured).cpu_time(now) : Time{};
    case Timer::Clock::ProcessCpu: return process_.usage_at(now).cpu;
    case Timer::Clock::Ticks: return ticked_;
    case Timer::Clock::UserTicks: return ticked_in_user_code_;
    default: return now;
  }
}

void Timers::arm(Timer& timer, Time span, Time interval, Time overdue, Time now) {
  const std::uint64_t factor = kernel_.config.time_scale;
  if (!needs_ticks_) leave_idle(now);
  timer.expiry = span == kNever<Time> ? span : reading_of(timer, now) + span / factor;
  timer.interval = interval == 0_ps ? interval : std::max(interval / factor, 1_ns);
  timer.overrun = timer.last_overrun = 0;
  timer.lag = 0_ps;
  if (span == 0_ps && interval != 0_ps) {  // it keeps the beat that it would have had
    timer.overrun = overdue / interval;
    timer.lag = overdue % interval / factor;
  }
  plan();
}

std::pair<Time, Time> Timers::setting_of(const Timer& timer, Time now) const {
  const std::uint64_t factor = kernel_.config.time_scale;
  // Only setitimer's two timers on CPU time keep their interval while they are disarmed.
  if (timer.expiry == kNever<Time>) return {0_ps, timer.counts_ticks() ? timer.interval * factor : 0_ps};
  const Time reading = reading_of(timer, now);
  return {(std::max(timer.expiry, reading + 1_ns) - reading) * factor, timer.interval * factor};
}

void Timers::note_delivery(SignalInfo& info) {
  const auto timer = timers_.find(static_cast<int>(info.origin));
  if (info.code != SignalInfo::kFromTimer || timer == timers_.end()) return;
  timer->second.last_overrun = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(std::exchange(timer->second.overrun, 0), std::numeric_limits<int>::max()));
  info.origin |= std::uint64_t{timer->second.last_overrun} << 32;
}

void Timers::plan() {
  kernel_.timers_by_expiry.erase({next_expiry_, process_.number()});
  next_expiry_ = kNever<Time>;
  needs_ticks_ = false;
  for (const auto& [id, timer] : timers_) {
    if (timer.clock == Timer::Clock::Elapsed)
      next_expiry_ = std::min(next_expiry_, timer.expiry);
    else
      needs_ticks_ |= timer.expiry != kNever<Time>;
  }
  if (may_wake_a_thread()) kernel_.timers_by_expiry[{next_expiry_, process_.number()}] = this;
  if (needs_ticks_)
    kernel_.timers_on_cpu_time[process_.number()] = this;
  else
    kernel_.timers_on_cpu_time.erase(process_.number());
}

Time Timers::next() const {
  return needs_ticks_ && kernel_.threads.is_busy() ? std::min(next_expiry_, next_tick_) : next_expiry_;
}

void Timers::leave_idle(Time now) {
  const Time period = kernel_.config.noise.tick_period;
  if (next_tick_ <= now && period != 0_ps) next_tick_ += period * ((now - next_tick_) / period + 1);
}

void Timers::advance(Time now) {
  if (needs_ticks_ && next_tick_ <= now) tick(now);
  for (auto& [id, timer] : timers_)
    if (timer.clock == Timer::Clock::Elapsed && process_.first_thread())
      expire(id, timer, *process_.first_thread(), now);
  plan();
}

// The cores' ticks come together, and race for the process's timers. Only the first to find one due
// gets a signal, since that is still pending when the others look.
void Timers::tick(Time now) {
  const Time period = kernel_.config.noise.tick_period;
  leave_idle(now);
  std::vector<Thread*> running;
  for (const CoreId core : CoreSet::first(kernel_.platform.topology.cores))
    if (const Thread* thread = kernel_.threads.current(core);
        thread && thread->process.get() == &process_ && !thread->exiting)
      running.insert(running.begin() + static_cast<std::ptrdiff_t>(random_.below(running.size() + 1)),
                     kernel_.threads.current(core));
  for (Thread* thread : running) {
    ticked_ += period;
    if (!thread->in_kernel_since) ticked_in_user_code_ += period;
    for (auto& [id, timer] : timers_)
      if (timer.clock != Timer::Clock::Elapsed &&
          (timer.clock != Timer::Clock::ThreadCpu || timer.measured == thread->id))
        expire(id, timer, *thread, now);
  }
}

// A timer has one signal pending at most, and counts the other expiries as its overrun.
void Timers::expire(int id, Timer& timer, Thread& running, Time now) {
  const Time reading = reading_of(timer, now);
  if (timer.expiry > reading) return;
  const Time lag = std::exchange(timer.lag, 0_ps);
  const std::uint64_t expiries =
      timer.interval == 0_ps ? 1 : (reading - timer.expiry + lag) / timer.interval + 1;
  timer.expiry = timer.interval == 0_ps ? kNever<Time> : timer.expiry + timer.interval * expiries - lag;
  const bool for_process = timer.target == ThreadId::None;
  if (!timer.signal || (!for_process && !kernel_.threads.all().contains(timer.target))) return;

  Thread& thread = for_process ? running : kernel_.threads[timer.target];
  SignalInfo info = *timer.signal;
  if (id >= 0) info.origin = id;
  const auto is_its = [&](const PendingSignal& each) {
    return id >= 0 && each.info.code == info.code && each.info.origin == info.origin;
  };
  const bool is_pending = is_any_pending(process_, is_its);
  timer.overrun += is_pending ? expiries : expiries - 1;
  if (!is_pending) send_signal(thread, {info, for_process}, now);
}

}  // namespace pmusim
