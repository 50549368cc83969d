#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/run/run.h"

namespace pmusim {

enum class Grouping : std::uint8_t {
  Function,
  Line,
  Instruction,
  Stack,
  Module,
  Cause,
  Thread,
  Process,
  Phase,
  Count
};

inline constexpr EnumArray<Grouping, std::string_view> kGroupingNames{
    {"function", "line", "instruction", "stack", "module", "cause", "thread", "process", "phase"}};

struct ReportRow {
  std::string name;
  Counts counts;
  // These are set where they apply. A line's function is the one in which it counted most.
  std::optional<std::string> function;
  std::optional<std::string> symbol;
  std::optional<std::string> module;
  std::optional<ModuleAddr> address;
  std::optional<SourceLine> source;
  std::optional<std::uint64_t> calls;
  std::optional<ThreadId> thread;
  const Truth::ProcessRow* process = nullptr;
  ThreadTimes times;            // of a thread, or summed over those of a process
  std::optional<Time> elapsed;  // of a phase
  Place place;                  // of a function, line or instruction
};

// The cause of most of the cycles, or the state of most of the warps' cycles, with its share: the
// latter if the GPU did more, or `rank` is its event. Empty if there are none.
std::pair<std::string, double> main_reason(const Counts& counts, Event rank);

// A run's counts in groups that sum to its totals, largest first. A row is named only when it is asked for,
// since the names of all stacks together can be far larger than the run.
class Breakdown {
 public:
  // Throws Error if `rank` was not counted, or does not apply to the grouping.
  Breakdown(const Run& run, Grouping grouping, Event rank = Event::CpuCycles,
            Level functions = Level::Function);

  [[nodiscard]] std::size_t size() const { return order_.size(); }
  [[nodiscard]] ReportRow operator[](std::size_t position) const;

 private:
  struct Group {
    PackedCounts counts;   // without its instructions'
    ModuleAddr address{};  // of the member that counted most
    StackId caller = StackId::None;
    std::uint64_t calls = 0;
    Cause cause{};
    ThreadId thread{};
    const Truth::ProcessRow* process = nullptr;
    ThreadTimes times;
    PhaseId phase{};
    std::forward_list<const PackedCounts*> instructions;  // summed only for the few rows that are asked for

    [[nodiscard]] std::uint64_t count_of(Event event) const;
    [[nodiscard]] Counts all_counts() const;
  };

  void group_instructions(Level level, Event rank);
  void group_stacks();
  void group_causes();
  void group_modules();
  void group_threads();
  void group_processes();
  void group_phases();
  [[nodiscard]] ReportRow place_row(const Group& group, Level level) const;
  [[nodiscard]] std::string module_name(ModuleAddr address, const PackedCounts& counts) const;
  [[nodiscard]] ReportRow stack_row(const Group& group) const;

  const Run& run_;
  Grouping grouping_;
  Level functions_;
  std::vector<Group> groups_;
  std::vector<std::size_t> order_;
};

}  // namespace pmusim
