#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/run/run.h"
#include "pmu/exact/call_tree.h"

namespace pmusim {

// Where the program's own code was, when it was in a library, a compiler's helper or the kernel.
struct UserFrame {
  ModuleAddr address{};  // the innermost, if none of the stack is the program's own
  std::string function;
  std::string line;    // empty without line data
  std::string called;  // the library function that it called, if any

  auto operator<=>(const UserFrame&) const = default;
};

// `addresses` are a stack's instructions, innermost first.
UserFrame user_frame(const Places& places, std::span<const ModuleAddr> addresses);
// For an instruction under one of the truth's stacks.
UserFrame user_frame(const Run& run, StackId stack, ModuleAddr address);
// For the stack's function as a whole, so the frame has a line only if that is a library's.
UserFrame user_frame(const Run& run, StackId stack);

}  // namespace pmusim
