// A run in other tools' formats.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "analysis/run/run.h"
#include "analysis/score/profile.h"

namespace pmusim {

// Call stacks that are walked, and not held: the truth can have millions.
struct StackSource {
  using Visit = std::function<void(std::span<const ModuleAddr> innermost_first, double weight)>;

  std::function<void(const Visit&)> for_each;
  bool has_instructions = false;  // or else the innermost address is only its function's start
};

StackSource exact_stacks(const Run& run, Event event);
StackSource sampled_stacks(Profile profile);

// A line for each stack, outermost first, as flame graph tools read it.
std::string folded_text(const Run& run, const StackSource& stacks);

// Gzipped.
std::string pprof_bytes(const Run& run, const StackSource& stacks, Event event);

// Chrome's trace events, for Perfetto.
std::string trace_text(const Run& run);

}  // namespace pmusim
