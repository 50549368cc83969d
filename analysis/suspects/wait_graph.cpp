#include "analysis/suspects/wait_graph.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/run/user_frames.h"

namespace pmusim {
namespace {

enum class Role : std::uint8_t { Lock, Meeting, Join, Storage, Idle };

Role role_of(const Run& run, const Truth::WaitRow& wait) {
  if (wait.kind == WaitKind::SpinLock) return Role::Lock;
  if (wait.kind == WaitKind::LatePeer && wait.waker != ThreadId::None) return Role::Meeting;
  if (wait.waker == ThreadId::None) return wait.kind == WaitKind::Storage ? Role::Storage : Role::Idle;
  if (wait.kind == WaitKind::Child) return Role::Join;
  // The kernel sees only a futex. The library's innermost functions say what it is for.
  constexpr int kFramesToAsk = 3;
  StackId stack = wait.stack;
  for (int asked = 0; asked < kFramesToAsk && stack != StackId::None;
       stack = run.truth().stacks[raw(stack)].caller) {
    const std::string name = run.places().name_at(Level::Function, run.truth().stacks[raw(stack)].function);
    const auto mentions = [&](std::string_view word) { return name.find(word) != std::string::npos; };
    if (mentions("syscall_cancel")) continue;  // since glibc 2.41, these wrap each call that can be cancelled
    ++asked;
    if (mentions("pthread_clockjoin") || mentions("pthread_join")) return Role::Join;
    if (mentions("pthread_cond") || mentions("barrier")) return Role::Meeting;
    if (mentions("mutex") || mentions("rwlock") || mentions("_lock") || mentions("critical") ||
        name == "lock")
      return Role::Lock;
  }
  return Role::Meeting;
}

class WaitGraph {
 public:
  explicit WaitGraph(const Run& run) : run_(run), spinning_(spinning_functions(run)) {
    for (const Truth::ThreadRow& row : run.truth().threads) times_[row.thread] += row;
    for (const Truth::WaitRow& wait : run.truth().waits)
      waits_[wait.thread].push_back({wait, role_of(run, wait)});
    find_circles();
  }

  std::vector<WaitedFor> follow() {
    for (const auto& [thread, waits] : waits_) {
      for (const Edge& edge : waits)
        if (edge.role == Role::Lock || edge.role == Role::Meeting)
          pass_on(edge, to_seconds(edge.wait.blocked));
      follow_joins(thread, waits);
    }
    std::vector<WaitedFor> found;
    found.reserve(lost_.size());
    for (const auto& [key, seconds] : lost_) found.push_back({key.first, key.second, seconds});
    return found;
  }

 private:
  struct Edge {
    const Truth::WaitRow& wait;
    Role role;
  };

  double lifetime(ThreadId thread) {
    const ThreadTimes& times = times_[thread];
    return to_seconds(times.running + times.runnable + times.blocked);
  }

  // Threads that wait for each other, as at a barrier, form one component.
  void find_circles() {
    std::map<ThreadId, std::size_t> vertices;
    for (const auto& [thread, times] : times_) vertices.emplace(thread, vertices.size());
    boost::adjacency_list<boost::setS> graph(vertices.size());
    for (const auto& [thread, waits] : waits_)
      for (const Edge& edge : waits)
        if (edge.role != Role::Join && vertices.contains(edge.wait.waker) && vertices.contains(thread) &&
            counts(edge))
          boost::add_edge(vertices[thread], vertices[edge.wait.waker], graph);
    std::vector<int> components(vertices.size());
    boost::strong_components(graph, components.data());
    for (const auto& [thread, vertex] : vertices) component_[thread] = components[vertex];
  }

  bool counts(const Edge& edge) {
    constexpr double kLeastShare = 0.01;
    return to_seconds(edge.wait.blocked) > kLeastShare * lifetime(edge.wait.thread);
  }

  [[nodiscard]] ModuleAddr function_waited_for(const Truth::WaitRow& wait) const {
    if (wait.waited_for == StackId::None) return ModuleAddr{};
    if (wait.kind == WaitKind::LatePeer)
      return run_.places().place_of(Level::Function, user_frame(run_, wait.waited_for).address).address;
    const ModuleAddr function = run_.truth().stacks[raw(wait.waited_for)].function;
    if (!spinning_.contains(function) || wait.waker_stack == StackId::None) return function;
    return run_.places().place_of(Level::Function, user_frame(run_, wait.waker_stack).address).address;
  }

  // For the share of the time in which the waker was waiting too, the blame passes to what it waited for. The
  // chain ends at a lock, or where it would go round a circle.
  void pass_on(const Edge& edge, double seconds) {
    const ThreadId waker = edge.wait.waker;
    double kept = seconds;
    if (const auto its_waits = waits_.find(waker); edge.role != Role::Lock && its_waits != waits_.end()) {
      for (const Edge& next : its_waits->second) {
        const bool goes_round =
            next.role == Role::Meeting && component_[next.wait.waker] == component_[waker];
        if (goes_round || next.role == Role::Join || !counts(next)) continue;
        const double part = std::min(kept, seconds * to_seconds(next.wait.blocked) / lifetime(waker));
        kept -= part;
        if (next.role == Role::Lock || next.role == Role::Meeting) pass_on(next, part);
      }
    }
    lost_[{edge.role == Role::Lock ? Cause::LockWait : Cause::Imbalance, function_waited_for(edge.wait)}] +=
        kept;
  }

  // What a joiner did while its threads ran, without the kernel's time to start them. With one round of
  // threads, that fits in the part of their lives in which it was not yet joining, which leaves out its own
  // start-up.
  double work_beside(ThreadId joiner, double joining, double longest) {
    constexpr double kLongestRound =
        1.5;  // of the longest life, allowing for staggered starts and the wake-up
    Counts counts;
    for (const Truth::ThreadRow& row : run_.truth().threads)
      if (row.thread == joiner) counts += row.counts;
    const double running = to_seconds(times_[joiner].running);
    return (joining < kLongestRound * longest ? std::min(running, longest - joining) : running) *
           (1 - ratio(counts.slots[Leaf::Kernel], counts.events[Event::Slots]));
  }

  // A thread that only starts and joins others loses nothing by it. What is lost is the time of the cores
  // whose threads ended early.
  void follow_joins(ThreadId joiner, const std::vector<Edge>& waits) {
    constexpr double kLeastOwnWork = 0.1;
    const Edge* last = nullptr;
    double joining = 0;
    for (const Edge& edge : waits) {
      if (edge.role != Role::Join) continue;
      joining += to_seconds(edge.wait.blocked);
      if (!last || lifetime(edge.wait.waker) > lifetime(last->wait.waker)) last = &edge;
    }
    if (!last) return;
    const double longest = lifetime(last->wait.waker);
    double lost =
        work_beside(joiner, joining, longest) > kLeastOwnWork * std::max(longest, joining) ? joining : 0;
    for (const auto& [thread, times] : times_)
      if (thread != joiner) lost += std::max(0.0, longest - lifetime(thread));
    pass_on(*last, lost);
  }

  const Run& run_;
  std::set<ModuleAddr> spinning_;
  std::map<ThreadId, ThreadTimes> times_;
  std::map<ThreadId, std::vector<Edge>> waits_;
  std::map<ThreadId, int> component_;
  std::map<std::pair<Cause, ModuleAddr>, double> lost_;
};

}  // namespace

std::map<ModuleAddr, double> function_times(const Run& run) {
  std::map<ModuleAddr, double> times;
  for (const Truth::StackRow& row : run.truth().stacks)
    times[row.function] +=
        ratio(row.counts[Event::RefCycles], raw(run.record().envelope.conditions.frequency));
  return times;
}

std::set<ModuleAddr> spinning_functions(const Run& run) {
  std::map<ModuleAddr, double> spun;
  for (const Truth::WaitRow& wait : run.truth().waits)
    if (is_spin(wait.kind) && wait.stack != StackId::None)
      spun[run.truth().stacks[raw(wait.stack)].function] += to_seconds(wait.blocked);
  std::map<ModuleAddr, double> times = function_times(run);
  std::set<ModuleAddr> functions;
  for (const auto& [function, seconds] : spun)
    if (seconds > 0.8 * times[function]) functions.insert(function);
  return functions;
}

std::vector<WaitedFor> follow_waits(const Run& run) { return WaitGraph(run).follow(); }

}  // namespace pmusim
