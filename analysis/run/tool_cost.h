// What a profiler inside the program costs the run that it measures.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/run/run.h"

namespace pmusim {

// The tool's own code is signal handlers, the hooks of -pg and -finstrument-functions, Go's runtime/pprof,
// the functions that the user names, and all that these call.
class ToolCost {
 public:
  enum class Part : std::uint8_t { None, Signals, Interrupts, Hooks, OtherCode, Count };

  // Throws Error if one of `functions` did not run.
  ToolCost(const Run& run, const std::vector<std::string>& functions);

  [[nodiscard]] double share_of_cycles(Part part) const {
    return ratio(cycles_[part], run_.truth().total.events[Event::CpuCycles]);
  }
  [[nodiscard]] double share_of_cycles() const { return 1 - share_of_cycles(Part::None); }
  [[nodiscard]] bool is_nothing() const { return entries_.empty() && cycles_[Part::Interrupts] == 0; }
  // The functions through which the tool's code is entered.
  [[nodiscard]] const std::vector<ModuleAddr>& entries() const { return entries_; }
  // What is left of a stack's count without the tool.
  [[nodiscard]] std::uint64_t programs_count(std::size_t stack, Event event) const;
  // Each function's share of the event without the tool, by the function's start.
  [[nodiscard]] std::map<ModuleAddr, double> programs_shares(Event event) const;
  // The counts of the tool's hooks, by the start of the function that called them.
  [[nodiscard]] std::map<ModuleAddr, Counts> hooks_by_caller() const;

 private:
  const Run& run_;
  std::vector<Part> parts_;  // of each stack
  std::vector<ModuleAddr> entries_;
  EnumArray<Part, std::uint64_t> cycles_;
};

}  // namespace pmusim
